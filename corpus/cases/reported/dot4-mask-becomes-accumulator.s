; The dot-product matcher walks through an AND as if it were an add, counts the product twice and adds the mask
; constant.
; expect: different
; waveproof: --mcpu gfx90a --wave 64 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_and_b32_e32 v0, 0xff, v0
    v_and_b32_e32 v1, 0xff, v1
    v_mul_u32_u24_e32 v2, v0, v1
    v_and_b32_e32 v2, 12, v2
    v_mad_u32_u24 v0, v0, v1, v2
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_mov_b32 s4, 0xc0c0000
    v_perm_b32 v1, v1, v1, s4
    v_perm_b32 v0, v0, v0, s4
    v_dot4_u32_u8 v0, v0, v1, 12
    s_setpc_b64 s[30:31]
