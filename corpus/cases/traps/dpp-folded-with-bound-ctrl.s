; With bound_ctrl a missing source lane reads as zero either way.
; expect: proved
; waveproof: --mcpu gfx1030 --wave 32 --live-out v0
    v_mov_b32_dpp v3, v1 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1
    v_add_nc_u32 v0, v3, v2
; after:
    v_add_nc_u32_dpp v0, v1, v2 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1
