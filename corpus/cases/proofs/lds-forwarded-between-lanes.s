; Each lane loads what its neighbour stored.
; expect: proved
; waveproof: --mcpu gfx1100 --live-out v2 --assume 'exec == 0xffffffff'
    v_mbcnt_lo_u32_b32 v0, -1, 0
    v_lshlrev_b32 v0, 2, v0
    ds_store_b32 v0, v1
    v_xor_b32 v3, 4, v0
    ds_load_b32 v2, v3
    s_waitcnt lgkmcnt(0)
; after:
    v_mbcnt_lo_u32_b32 v0, -1, 0
    v_lshlrev_b32 v0, 2, v0
    ds_store_b32 v0, v1
    v_mov_b32_dpp v2, v1 quad_perm:[1,0,3,2]
