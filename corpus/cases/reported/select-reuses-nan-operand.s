; The constant arm of a select is replaced by the compared value, but an ordered not-equal is also false for NaN.
; expect: different
; waveproof: --mcpu gfx1200 --wave 32 --live-out v0
f:
    s_wait_loadcnt_dscnt 0x0
    s_wait_expcnt 0x0
    s_wait_samplecnt 0x0
    s_wait_bvhcnt 0x0
    s_wait_kmcnt 0x0
    v_cmp_lg_f32_e32 vcc_lo, 0x40e80000, v0
    s_wait_alu depctr_va_vcc(0)
    v_cndmask_b32_e32 v0, 0x40e80000, v1, vcc_lo
    s_setpc_b64 s[30:31]
; after:
f:
    s_wait_loadcnt_dscnt 0x0
    s_wait_expcnt 0x0
    s_wait_samplecnt 0x0
    s_wait_bvhcnt 0x0
    s_wait_kmcnt 0x0
    v_cmp_lg_f32_e32 vcc_lo, 0x40e80000, v0
    s_wait_alu depctr_va_vcc(0)
    v_cndmask_b32_e32 v0, v0, v1, vcc_lo
    s_setpc_b64 s[30:31]
