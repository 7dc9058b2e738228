; A wrapping add is merged into the add-with-carry that follows it, so its own overflow leaks into a carry-out that is
; used.
; expect: different
; waveproof: --mcpu gfx1100 --wave 32 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_add_co_u32 v2, s0, v2, v3
    s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_1)
    v_cndmask_b32_e64 v2, 0, 1, s0
    v_add_nc_u32_e32 v0, v0, v1
    v_add_co_u32 v0, s0, v0, v2
    s_delay_alu instid0(VALU_DEP_1)
    v_cndmask_b32_e64 v0, v0, 61, s0
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_add_co_u32 v2, vcc_lo, v2, v3
    v_add_co_ci_u32_e32 v0, vcc_lo, v0, v1, vcc_lo
    s_delay_alu instid0(VALU_DEP_1)
    v_cndmask_b32_e64 v0, v0, 61, vcc_lo
    s_setpc_b64 s[30:31]
