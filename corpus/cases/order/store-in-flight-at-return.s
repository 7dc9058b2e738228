; A caller puts no wait between the call and its barrier.
; expect: different
; says: its caller will not wait
; command: check --trials 512
; waveproof: --mcpu gfx90a
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    ds_write_b32 v0, v1
    s_waitcnt lgkmcnt(0)
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    ds_write_b32 v0, v1
    s_setpc_b64 s[30:31]
