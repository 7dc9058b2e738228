; The operands of a DPP add are swapped to fold a constant, so the row shift lands on the other value.
; expect: different
; waveproof: --mcpu gfx1200 --wave 32 --live-out v0
f:
    s_wait_loadcnt_dscnt 0x0
    s_wait_expcnt 0x0
    s_wait_samplecnt 0x0
    s_wait_bvhcnt 0x0
    s_wait_kmcnt 0x0
    v_mov_b32_e32 v1, v0
    v_mov_b32_e32 v2, 23
    v_mov_b32_e32 v0, 0
    v_mov_b32_dpp v0, v2 row_shr:2 row_mask:0xf bank_mask:0xf bound_ctrl:1
    v_add_nc_u32_e64 v0, v0, v1 clamp
    s_setpc_b64 s[30:31]
; after:
f:
    s_wait_loadcnt_dscnt 0x0
    s_wait_expcnt 0x0
    s_wait_samplecnt 0x0
    s_wait_bvhcnt 0x0
    s_wait_kmcnt 0x0
    v_add_nc_u32_e64_dpp v0, v0, 23 clamp row_shr:2 row_mask:0xf bank_mask:0xf bound_ctrl:1
    s_setpc_b64 s[30:31]
