; A kernel starts on a multiple of 256.
; expect: unknown
; says: the alignment of `k`
; command: check --trials 1024
; waveproof: --mcpu gfx900
    .p2align 8
k:
    s_nop 0
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
; after:
    .p2align 2
k:
    s_nop 0
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
