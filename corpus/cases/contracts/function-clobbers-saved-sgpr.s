; The caller expects s34 back, whatever the function returns.
; expect: different
; says: s34
; waveproof: --mcpu gfx900
f:
    s_mov_b32 s4, 5
    v_mul_lo_u32 v0, v0, s4
    s_setpc_b64 s[30:31]
; after:
f:
    s_mov_b32 s34, 5
    v_mul_lo_u32 v0, v0, s34
    s_setpc_b64 s[30:31]
