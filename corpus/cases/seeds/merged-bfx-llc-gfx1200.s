; Whole llc 19 and llc 22 output for one function, from before and after the fold landed.
; expect: proved
; waveproof: --mcpu gfx1200 --wave 32 --live-out v0
first_item:
    s_wait_loadcnt_dscnt 0x0
    s_wait_expcnt 0x0
    s_wait_samplecnt 0x0
    s_wait_bvhcnt 0x0
    s_wait_kmcnt 0x0
    v_lshrrev_b32_e32 v1, 10, v0
    v_lshrrev_b32_e32 v2, 20, v0
    s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
    v_or3_b32 v0, v0, v1, v2
    v_and_b32_e32 v0, 0x3ff, v0
    s_delay_alu instid0(VALU_DEP_1)
    v_cmp_eq_u32_e32 vcc_lo, 0, v0
    v_cndmask_b32_e64 v0, 0, 1, vcc_lo
    s_setpc_b64 s[30:31]
; after:
first_item:
    s_wait_loadcnt_dscnt 0x0
    s_wait_expcnt 0x0
    s_wait_samplecnt 0x0
    s_wait_bvhcnt 0x0
    s_wait_kmcnt 0x0
    v_and_b32_e32 v0, 0x3fffffff, v0
    s_delay_alu instid0(VALU_DEP_1)
    v_cmp_eq_u32_e32 vcc_lo, 0, v0
    s_wait_alu depctr_va_vcc(0)
    v_cndmask_b32_e64 v0, 0, 1, vcc_lo
    s_setpc_b64 s[30:31]
