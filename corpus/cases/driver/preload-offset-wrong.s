; Firmware that preloads skips the prologue, which would have made up for it.
; expect: different
; waveproof: --mcpu gfx942
k:
    s_load_dwordx2 s[2:3], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    s_branch .Lmain
    .p2align 8
.Lmain:
    v_mov_b32 v0, 0
    global_store_dword v0, v0, s[2:3]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_accum_offset 4
    .amdhsa_user_sgpr_count 4
    .amdhsa_user_sgpr_kernarg_preload_length 2
    .amdhsa_user_sgpr_kernarg_preload_offset 0
.end_amdhsa_kernel
; after:
k:
    s_load_dwordx2 s[2:3], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    s_branch .Lmain
    .p2align 8
.Lmain:
    v_mov_b32 v0, 0
    global_store_dword v0, v0, s[2:3]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_accum_offset 4
    .amdhsa_user_sgpr_count 4
    .amdhsa_user_sgpr_kernarg_preload_length 2
    .amdhsa_user_sgpr_kernarg_preload_offset 2
.end_amdhsa_kernel
