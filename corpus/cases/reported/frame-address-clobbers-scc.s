; The add that forms a stack address is placed between a compare and its select and overwrites SCC.
; expect: different
; waveproof: --mcpu gfx1100 --wave 32 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32_e32 v0, s32
    s_cmp_eq_u32 s0, 17
    s_cselect_b32 vcc_lo, -1, 0
    s_add_i32 s0, s32, 16
    s_delay_alu instid0(VALU_DEP_1) | instid1(SALU_CYCLE_1)
    v_cndmask_b32_e32 v0, s0, v0, vcc_lo
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_cmp_eq_u32 s0, 17
    s_mov_b32 s0, s32
    s_add_i32 s1, s32, 16
    s_delay_alu instid0(SALU_CYCLE_1) | instskip(NEXT) | instid1(SALU_CYCLE_1)
    s_cselect_b32 s0, s0, s1
    v_mov_b32_e32 v0, s0
    s_setpc_b64 s[30:31]
