; With the carry-out unused, merging the add into the add-with-carry changes nothing.
; expect: equivalent
; waveproof: --mcpu gfx1100 --wave 32 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_add_co_u32 v2, s0, v2, v3
    s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
    v_cndmask_b32_e64 v2, 0, 1, s0
    v_add3_u32 v0, v0, v1, v2
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_add_co_u32 v2, vcc_lo, v2, v3
    s_delay_alu instid0(VALU_DEP_1)
    v_add_co_ci_u32_e64 v0, null, v0, v1, vcc_lo
    s_setpc_b64 s[30:31]
