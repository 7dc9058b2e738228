; expect: different
; says: pc_
; waveproof: --mcpu gfx1100
f:
    s_setpc_b64 s[30:31]
; after:
f:
    s_setpc_b64 s[4:5]
