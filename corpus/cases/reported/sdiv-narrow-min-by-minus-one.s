; The quotient of two 20-bit values is sign-extended from 20 bits, which flips the one quotient that needs 21.
; expect: different
; waveproof: --mcpu gfx803 --wave 64 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_ashrrev_i32_e32 v1, 12, v1
    v_or_b32_e32 v1, 1, v1
    v_ashrrev_i32_e32 v2, 31, v1
    v_add_u32_e32 v1, vcc, v1, v2
    v_xor_b32_e32 v1, v1, v2
    v_cvt_f32_u32_e32 v3, v1
    v_sub_u32_e32 v4, vcc, 0, v1
    v_ashrrev_i32_e32 v5, 12, v0
    v_rcp_iflag_f32_e32 v3, v3
    v_ashrrev_i32_e32 v0, 31, v0
    v_add_u32_e32 v5, vcc, v5, v0
    v_mul_f32_e32 v3, 0x4f7ffffe, v3
    v_cvt_u32_f32_e32 v3, v3
    v_xor_b32_e32 v5, v5, v0
    v_xor_b32_e32 v0, v0, v2
    v_mul_lo_u32 v4, v4, v3
    v_mul_hi_u32 v4, v3, v4
    v_add_u32_e32 v3, vcc, v3, v4
    v_mul_hi_u32 v3, v5, v3
    v_mul_lo_u32 v2, v3, v1
    v_add_u32_e32 v4, vcc, 1, v3
    v_sub_u32_e32 v2, vcc, v5, v2
    v_cmp_ge_u32_e32 vcc, v2, v1
    v_cndmask_b32_e32 v3, v3, v4, vcc
    v_sub_u32_e64 v4, s[4:5], v2, v1
    v_cndmask_b32_e32 v2, v2, v4, vcc
    v_add_u32_e32 v4, vcc, 1, v3
    v_cmp_ge_u32_e32 vcc, v2, v1
    v_cndmask_b32_e32 v1, v3, v4, vcc
    v_xor_b32_e32 v1, v1, v0
    v_sub_u32_e32 v0, vcc, v1, v0
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_ashrrev_i32_e32 v1, 12, v1
    v_or_b32_e32 v2, 1, v1
    v_cvt_f32_i32_e32 v2, v2
    v_ashrrev_i32_e32 v0, 12, v0
    v_cvt_f32_i32_e32 v3, v0
    v_xor_b32_e32 v0, v0, v1
    v_rcp_iflag_f32_e32 v4, v2
    v_ashrrev_i32_e32 v0, 30, v0
    v_or_b32_e32 v0, 1, v0
    v_mul_f32_e32 v1, v3, v4
    v_trunc_f32_e32 v1, v1
    v_mad_f32 v3, -v1, v2, v3
    v_cvt_i32_f32_e32 v1, v1
    v_cmp_ge_f32_e64 vcc, |v3|, |v2|
    v_cndmask_b32_e32 v0, 0, v0, vcc
    v_add_u32_e32 v0, vcc, v1, v0
    v_bfe_i32 v0, v0, 0, 20
    s_setpc_b64 s[30:31]
