; With wild floats both sums are NaN, which would hide the lost term.
; expect: different
; waveproof: --mcpu gfx900 --nan-equal
k:
    s_load_dwordx4 s[0:3], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v0, 0
    v_mov_b32 v1, 0
    s_mov_b32 s4, 0
.Lnext:
    s_load_dword s5, s[2:3], s4
    s_waitcnt lgkmcnt(0)
    s_load_dword s6, s[2:3], s4 offset:1024
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v2, s6
    v_fma_f32 v1, -v2, v2, v1
    v_fma_f32 v1, s5, s5, v1
    v_fma_f32 v1, s5, v2, v1
    s_add_u32 s4, s4, 4
    s_cmp_lt_u32 s4, 1024
    s_cbranch_scc1 .Lnext
    global_store_dword v0, v1, s[0:1]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .args:
      - { .offset: 0, .size: 8, .value_kind: global_buffer }
      - { .offset: 8, .size: 8, .value_kind: global_buffer }
.end_amdgpu_metadata
; after:
k:
    s_load_dwordx4 s[0:3], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v0, 0
    v_mov_b32 v1, 0
    s_mov_b32 s4, 0
.Lnext:
    s_load_dword s5, s[2:3], s4
    s_waitcnt lgkmcnt(0)
    s_load_dword s6, s[2:3], s4 offset:1024
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v2, s6
    v_fma_f32 v1, -v2, v2, v1
    v_fma_f32 v1, s5, s5, v1
    s_add_u32 s4, s4, 4
    s_cmp_lt_u32 s4, 1024
    s_cbranch_scc1 .Lnext
    global_store_dword v0, v1, s[0:1]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .args:
      - { .offset: 0, .size: 8, .value_kind: global_buffer }
      - { .offset: 8, .size: 8, .value_kind: global_buffer }
.end_amdgpu_metadata
