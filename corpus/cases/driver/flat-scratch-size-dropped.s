; Before gfx9, the low half of FLAT_SCRATCH is the size of a lane's scratch.
; expect: different
; says: size of a lane
; waveproof: --mcpu gfx803
k:
    s_add_i32 s2, s2, s5
    s_mov_b32 flat_scratch_lo, s3
    s_lshr_b32 flat_scratch_hi, s2, 8
    s_load_dword s0, s[0:1], 0x44
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v1, 4
    v_mov_b32 v2, s0
    flat_store_dword v[1:2], v0
    s_endpgm
.amdhsa_kernel k
.amdhsa_private_segment_fixed_size 16
.amdhsa_user_sgpr_queue_ptr 1
.amdhsa_user_sgpr_flat_scratch_init 1
.amdhsa_system_sgpr_private_segment_wavefront_offset 1
.amdhsa_next_free_vgpr 4
.amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
; after:
k:
    s_add_i32 s2, s2, s5
    s_lshr_b32 flat_scratch_hi, s2, 8
    s_load_dword s0, s[0:1], 0x44
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v1, 4
    v_mov_b32 v2, s0
    flat_store_dword v[1:2], v0
    s_endpgm
.amdhsa_kernel k
.amdhsa_private_segment_fixed_size 16
.amdhsa_user_sgpr_queue_ptr 1
.amdhsa_user_sgpr_flat_scratch_init 1
.amdhsa_system_sgpr_private_segment_wavefront_offset 1
.amdhsa_next_free_vgpr 4
.amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
