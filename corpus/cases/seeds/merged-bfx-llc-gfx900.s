; Whole llc 19 and llc 22 output for one function, from before and after the fold landed.
; expect: proved
; waveproof: --mcpu gfx900 --wave 64 --live-out v0
first_item:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_lshrrev_b32_e32 v1, 10, v0
    v_lshrrev_b32_e32 v2, 20, v0
    v_or3_b32 v0, v0, v1, v2
    v_and_b32_e32 v0, 0x3ff, v0
    v_cmp_eq_u32_e32 vcc, 0, v0
    v_cndmask_b32_e64 v0, 0, 1, vcc
    s_setpc_b64 s[30:31]
; after:
first_item:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_and_b32_e32 v0, 0x3fffffff, v0
    v_cmp_eq_u32_e32 vcc, 0, v0
    v_cndmask_b32_e64 v0, 0, 1, vcc
    s_setpc_b64 s[30:31]
