; The estimate overshoots for a few divisors just above 2^32 / k.
; expect: different
; command: check --no-prove
; waveproof: --mcpu gfx1100 --live-out v0
    v_cvt_f32_u32 v2, v1
    v_sub_nc_u32 v3, 0, v1
    v_rcp_iflag_f32 v2, v2
    v_mul_f32 v2, 0x4f7ffffe, v2
    v_cvt_u32_f32 v2, v2
    v_mul_lo_u32 v3, v3, v2
    v_mul_hi_u32 v3, v2, v3
    v_add_nc_u32 v2, v2, v3
    v_mul_hi_u32 v2, v0, v2
    v_mul_lo_u32 v2, v2, v1
    v_sub_nc_u32 v0, v0, v2
    v_sub_nc_u32 v2, v0, v1
    v_min_u32 v0, v0, v2
    v_sub_nc_u32 v2, v0, v1
    v_min_u32 v0, v0, v2
; after:
    v_cvt_f32_u32 v2, v1
    v_sub_nc_u32 v3, 0, v1
    v_rcp_iflag_f32 v2, v2
    v_mul_f32 v2, 0x4f7fffff, v2
    v_cvt_u32_f32 v2, v2
    v_mul_lo_u32 v3, v3, v2
    v_mul_hi_u32 v3, v2, v3
    v_add_nc_u32 v2, v2, v3
    v_mul_hi_u32 v2, v0, v2
    v_mul_lo_u32 v2, v2, v1
    v_sub_nc_u32 v0, v0, v2
    v_sub_nc_u32 v2, v0, v1
    v_min_u32 v0, v0, v2
    v_sub_nc_u32 v2, v0, v1
    v_min_u32 v0, v0, v2
