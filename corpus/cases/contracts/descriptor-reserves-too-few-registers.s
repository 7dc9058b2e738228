; expect: unknown
; says: uses 4 VGPRs and declares 2
; waveproof: --mcpu gfx900
k:
    v_mov_b32 v1, 0
    s_endpgm
.rodata
.amdhsa_kernel k
    .amdhsa_next_free_vgpr 2
    .amdhsa_next_free_sgpr 0
.end_amdhsa_kernel
; after:
k:
    v_mov_b32 v3, 0
    s_endpgm
.rodata
.amdhsa_kernel k
    .amdhsa_next_free_vgpr 2
    .amdhsa_next_free_sgpr 0
.end_amdhsa_kernel
