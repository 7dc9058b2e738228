; A new spill needs scratch to be enabled and reserved.
; expect: different
; says: undefined
; waveproof: --mcpu gfx1100
k:
    s_load_b64 s[0:1], s[0:1], 0
    v_mov_b32 v0, 0
    v_mov_b32 v1, 7
    s_waitcnt lgkmcnt(0)
    global_store_b32 v0, v1, s[0:1]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 16
    .amdhsa_user_sgpr_count 15
    .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
; after:
k:
    s_load_b64 s[0:1], s[0:1], 0
    v_mov_b32 v0, 0
    v_mov_b32 v1, 7
    scratch_store_b32 off, v1, off offset:16
    scratch_load_b32 v1, off, off offset:16
    s_waitcnt vmcnt(0)
    s_waitcnt lgkmcnt(0)
    global_store_b32 v0, v1, s[0:1]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 16
    .amdhsa_user_sgpr_count 15
    .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
