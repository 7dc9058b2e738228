; The same between assembly files, where `run` has only the counterexample to go by.
; expect: different
; says: s_barrier
; command: check --trials 512
; waveproof: --mcpu gfx90a
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    ds_write_b32 v0, v1
    s_waitcnt lgkmcnt(0)
    s_barrier
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    ds_write_b32 v0, v1
    s_barrier
    s_waitcnt lgkmcnt(0)
    s_setpc_b64 s[30:31]
