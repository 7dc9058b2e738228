; The chain starts from a uniform value, so the fused scalar shift-and-add is right.
; expect: equivalent
; waveproof: --mcpu gfx942 --wave 64 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_lshl_b32 s0, s0, 2
    s_add_i32 s0, s0, s1
    s_lshl_b32 s0, s0, 2
    s_add_i32 s0, s0, s1
    s_lshl_b32 s0, s0, 2
    s_add_i32 s0, s0, s1
    s_lshl_b32 s0, s0, 2
    s_add_i32 s0, s0, s1
    s_lshl_b32 s0, s0, 2
    s_add_i32 s0, s0, s1
    v_mov_b32_e32 v0, s0
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_lshl2_add_u32 s0, s0, s1
    s_lshl2_add_u32 s0, s0, s1
    s_lshl2_add_u32 s0, s0, s1
    s_lshl2_add_u32 s0, s0, s1
    s_lshl2_add_u32 s0, s0, s1
    v_mov_b32_e32 v0, s0
    s_setpc_b64 s[30:31]
