; When gathering bytes for the dot product, one factor is read from the low word of a 64-bit value instead of the high
; word.
; expect: different
; waveproof: --mcpu gfx942 --wave 64 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_and_b32_e32 v5, 0xff, v0
    v_bfe_u32 v6, v2, 8, 8
    v_bfe_u32 v1, v1, 8, 8
    v_bfe_u32 v2, v2, 16, 8
    v_mad_u32_u24 v4, v5, v6, v4
    v_lshrrev_b32_e32 v3, 24, v3
    v_bfe_u32 v0, v0, 16, 8
    v_mad_u32_u24 v1, v1, v2, v4
    v_mad_u32_u24 v0, v0, v3, v1
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_mov_b32 s0, 0xc070201
    v_perm_b32 v1, v3, v2, s0
    s_mov_b32 s0, 0xc060104
    v_perm_b32 v0, v0, v0, s0
    v_dot4_u32_u8 v0, v0, v1, v4
    s_setpc_b64 s[30:31]
