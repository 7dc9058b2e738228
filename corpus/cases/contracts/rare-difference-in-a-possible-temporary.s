; Only the prover finds it, and it is still no pass.
; expect: unknown
; says: may be a temporary
; waveproof: --mcpu gfx900
f:
    v_mul_lo_u32 v0, v0, 59
    v_cmp_eq_u32 vcc, 0x12345679, v0
    v_cndmask_b32 v0, 0, 1, vcc
    s_setpc_b64 s[30:31]
; after:
f:
    v_mov_b32 v0, 0
    s_setpc_b64 s[30:31]
