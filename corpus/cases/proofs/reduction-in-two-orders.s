; A sum over the wave, by shifting rows and by butterflies.
; expect: proved
; waveproof: --mcpu gfx900 --live-out s0 --assume 'exec == 0xffffffffffffffff'
    v_add_u32_dpp v0, v0, v0 row_shr:1 bound_ctrl:0
    s_nop 1
    v_add_u32_dpp v0, v0, v0 row_shr:2 bound_ctrl:0
    s_nop 1
    v_add_u32_dpp v0, v0, v0 row_shr:4 bound_ctrl:0
    s_nop 1
    v_add_u32_dpp v0, v0, v0 row_shr:8 bound_ctrl:0
    s_nop 1
    v_add_u32_dpp v0, v0, v0 row_bcast:15 row_mask:0xa
    s_nop 1
    v_add_u32_dpp v0, v0, v0 row_bcast:31 row_mask:0xc
    v_readlane_b32 s0, v0, 63
; after:
    v_add_u32_dpp v0, v0, v0 row_mirror
    s_nop 1
    v_add_u32_dpp v0, v0, v0 row_half_mirror
    s_nop 1
    v_add_u32_dpp v0, v0, v0 quad_perm:[2,3,0,1]
    s_nop 1
    v_add_u32_dpp v0, v0, v0 quad_perm:[1,0,3,2]
    v_readlane_b32 s0, v0, 0
    v_readlane_b32 s1, v0, 16
    v_readlane_b32 s2, v0, 32
    v_readlane_b32 s3, v0, 48
    s_add_u32 s0, s0, s3
    s_add_u32 s1, s1, s2
    s_add_u32 s0, s0, s1
