; Every lane gets its row's sum, by rotations and by butterflies.
; expect: proved
; waveproof: --mcpu gfx1030 --live-out v0 --assume 'exec == 0xffffffff'
    v_add_nc_u32_dpp v0, v0, v0 row_ror:1
    v_add_nc_u32_dpp v0, v0, v0 row_ror:2
    v_add_nc_u32_dpp v0, v0, v0 row_ror:4
    v_add_nc_u32_dpp v0, v0, v0 row_ror:8
; after:
    v_add_nc_u32_dpp v0, v0, v0 row_xmask:8
    v_add_nc_u32_dpp v0, v0, v0 row_xmask:4
    v_add_nc_u32_dpp v0, v0, v0 row_xmask:2
    v_add_nc_u32_dpp v0, v0, v0 row_xmask:1
