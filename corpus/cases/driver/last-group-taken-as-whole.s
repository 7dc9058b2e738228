; A grid's size need not be a multiple of its groups'.
; expect: different
; says: remainder_x
; waveproof: --mcpu gfx900
k:
    s_load_dword s4, s[0:1], 12
    s_load_dword s5, s[0:1], 4
    s_load_dwordx2 s[0:1], s[2:3], 0
    s_waitcnt lgkmcnt(0)
    s_and_b32 s5, s5, 0xffff
    s_cmp_eq_u32 s5, 64
    s_cselect_b32 s4, s4, 0
    s_and_b32 s4, s4, 63
    v_mov_b32 v0, 0
    v_mov_b32 v1, s4
    global_store_dword v0, v1, s[0:1]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_user_sgpr_dispatch_ptr 1
.end_amdhsa_kernel
; after:
k:
    s_load_dword s4, s[0:1], 12
    s_load_dword s5, s[0:1], 4
    s_load_dwordx2 s[0:1], s[2:3], 0
    s_waitcnt lgkmcnt(0)
    s_and_b32 s5, s5, 0xffff
    s_cmp_eq_u32 s5, 64
    s_cselect_b32 s4, s4, 0
    s_and_b32 s4, s4, 0
    v_mov_b32 v0, 0
    v_mov_b32 v1, s4
    global_store_dword v0, v1, s[0:1]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_user_sgpr_dispatch_ptr 1
.end_amdhsa_kernel
