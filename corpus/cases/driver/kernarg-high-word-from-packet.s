; The arguments need not be in the same 4 GiB as the dispatch packet.
; expect: different
; says: kernarg_hi
; waveproof: --mcpu gfx900
k:
    s_mov_b32 s3, s3
    s_load_dwordx2 s[4:5], s[2:3], 0
    v_mov_b32 v1, 0
    s_waitcnt lgkmcnt(0)
    global_store_byte v1, v1, s[4:5]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_dispatch_ptr 1
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 2
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
; after:
k:
    s_mov_b32 s3, s1
    s_load_dwordx2 s[4:5], s[2:3], 0
    v_mov_b32 v1, 0
    s_waitcnt lgkmcnt(0)
    global_store_byte v1, v1, s[4:5]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_dispatch_ptr 1
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 2
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
