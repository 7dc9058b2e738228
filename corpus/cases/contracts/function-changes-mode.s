; expect: different
; says: mode
; waveproof: --mcpu gfx1100
f:
    s_round_mode 1
    s_round_mode 0
    s_setpc_b64 s[30:31]
; after:
f:
    s_round_mode 1
    s_setpc_b64 s[30:31]
