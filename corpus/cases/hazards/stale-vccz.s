; On gfx7 a scalar load may leave VCCZ stale until VCC is written again.
; expect: different
; waveproof: --mcpu gfx700
    s_load_dword s0, s[2:3], 0
    v_cmp_eq_u32 vcc, v0, v1
    s_waitcnt lgkmcnt(0)
    s_mov_b64 vcc, vcc
    s_cbranch_vccz L
    s_mov_b32 s0, 1
L:
; after:
    s_load_dword s0, s[2:3], 0
    v_cmp_eq_u32 vcc, v0, v1
    s_waitcnt lgkmcnt(0)
    s_cbranch_vccz L
    s_mov_b32 s0, 1
L:
