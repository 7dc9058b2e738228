; A function must return to its caller.
; expect: different
; says: s_endpgm
; waveproof: --mcpu gfx900
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_nop 0
    s_setpc_b64 s[30:31]
; after:
f:
    s_endpgm
