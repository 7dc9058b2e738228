; An unsigned dividend with many sign bits is taken for a small number, so the division goes through floats and is
; masked to 13 bits.
; expect: different
; waveproof: --mcpu gfx1030 --wave 32 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_and_or_b32 v1, 0x3fd, v0, 2
    v_ashrrev_i32_e32 v0, 18, v0
    v_cvt_f32_u32_e32 v2, v1
    v_sub_nc_u32_e32 v3, 0, v1
    v_rcp_iflag_f32_e32 v2, v2
    v_mul_f32_e32 v2, 0x4f7ffffe, v2
    v_cvt_u32_f32_e32 v2, v2
    v_mul_lo_u32 v3, v3, v2
    v_mul_hi_u32 v3, v2, v3
    v_add_nc_u32_e32 v2, v2, v3
    v_mul_hi_u32 v2, v0, v2
    v_mul_lo_u32 v3, v2, v1
    v_sub_nc_u32_e32 v0, v0, v3
    v_add_nc_u32_e32 v3, 1, v2
    v_sub_nc_u32_e32 v4, v0, v1
    v_cmp_ge_u32_e32 vcc_lo, v0, v1
    v_cndmask_b32_e32 v2, v2, v3, vcc_lo
    v_cndmask_b32_e32 v0, v0, v4, vcc_lo
    v_add_nc_u32_e32 v3, 1, v2
    v_cmp_ge_u32_e32 vcc_lo, v0, v1
    v_cndmask_b32_e32 v0, v2, v3, vcc_lo
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_mov_b32 s4, 18
    v_ashrrev_i32_e64 v1, s4, v0
    s_mov_b32 s4, 2
    v_or_b32_e64 v0, v0, s4
    s_mov_b32 s4, 0x3ff
    v_and_b32_e64 v0, v0, s4
    v_cvt_f32_u32_e64 v1, v1
    v_cvt_f32_u32_e64 v2, v0
    v_rcp_f32_e64 v0, v2
    v_mul_f32_e64 v0, v1, v0
    v_trunc_f32_e64 v0, v0
    v_fma_f32 v1, -v0, v2, v1
    v_cmp_ge_f32_e64 s5, |v1|, v2
    s_mov_b32 s6, 1
    s_mov_b32 s4, 0
    v_mov_b32_e32 v1, s6
    v_cndmask_b32_e64 v1, s4, v1, s5
    v_cvt_u32_f32_e64 v0, v0
    v_add_nc_u32_e64 v0, v0, v1
    s_mov_b32 s4, 0x1fff
    v_and_b32_e64 v0, v0, s4
    s_setpc_b64 s[30:31]
