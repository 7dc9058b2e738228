; A long shift-and-add chain on a per-lane value is kept on the scalar unit, so every lane gets the result of the
; first active lane.
; expect: different
; waveproof: --mcpu gfx942 --wave 64 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_lshl_add_u32 v0, v0, 2, s0
    v_lshl_add_u32 v0, v0, 2, s0
    v_lshl_add_u32 v0, v0, 2, s0
    v_lshl_add_u32 v0, v0, 2, s0
    v_lshl_add_u32 v0, v0, 2, s0
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_readfirstlane_b32 s1, v0
    s_lshl2_add_u32 s1, s1, s0
    s_lshl2_add_u32 s1, s1, s0
    s_lshl2_add_u32 s1, s1, s0
    s_lshl2_add_u32 s1, s1, s0
    s_lshl2_add_u32 s0, s1, s0
    v_mov_b32_e32 v0, s0
    s_setpc_b64 s[30:31]
