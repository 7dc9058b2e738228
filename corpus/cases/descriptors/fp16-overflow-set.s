; With fp16_overflow, a product that overflows is 65504 and not infinity.
; expect: different
; waveproof: --mcpu gfx900
k:
    s_load_dwordx4 s[0:3], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v0, 0
    v_mul_f16_e64 v1, s2, s2
    global_store_short v0, v1, s[0:1]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
; after:
k:
    s_load_dwordx4 s[0:3], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v0, 0
    v_mul_f16_e64 v1, s2, s2
    global_store_short v0, v1, s[0:1]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_fp16_overflow 1
.end_amdhsa_kernel
