; Without bound_ctrl the first lane of each row is not written at all.
; expect: different
; waveproof: --mcpu gfx1030 --wave 32 --live-out v0
    v_mov_b32 v3, 0
    v_mov_b32_dpp v3, v1 row_shr:1 row_mask:0xf bank_mask:0xf
    v_add_nc_u32 v0, v3, v2
; after:
    v_add_nc_u32_dpp v0, v1, v2 row_shr:1 row_mask:0xf bank_mask:0xf
