; The difference needs one loaded word in 2^32, behind a pointer that is an argument.
; expect: different
; waveproof: --mcpu gfx900
    .text
k:
    s_load_dwordx4 s[0:3], s[4:5], 0x0
    v_lshlrev_b32 v0, 2, v0
    s_waitcnt lgkmcnt(0)
    s_mov_b32 s6, 0x9e3779b1
    global_load_dword v1, v0, s[0:1]
    s_waitcnt vmcnt(0)
    v_mul_lo_u32 v1, v1, s6
    global_store_dword v0, v1, s[2:3]
    s_endpgm
    .amdhsa_kernel k
      .amdhsa_user_sgpr_private_segment_buffer 1
      .amdhsa_user_sgpr_kernarg_segment_ptr 1
      .amdhsa_next_free_vgpr 4
      .amdhsa_next_free_sgpr 8
    .end_amdhsa_kernel
    .amdgpu_metadata
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .args:
      - { .offset: 0, .size: 8, .value_kind: global_buffer, .is_restrict: true }
      - { .offset: 8, .size: 8, .value_kind: global_buffer, .is_restrict: true }
    .end_amdgpu_metadata
; after:
    .text
k:
    s_load_dwordx4 s[0:3], s[4:5], 0x0
    v_lshlrev_b32 v0, 2, v0
    s_waitcnt lgkmcnt(0)
    s_mov_b32 s6, 0x9e3779b1
    global_load_dword v1, v0, s[0:1]
    s_waitcnt vmcnt(0)
    v_mul_lo_u32 v1, v1, s6
    v_cmp_ne_u32 vcc, 0x12345678, v1
    v_cndmask_b32 v1, 0, v1, vcc
    global_store_dword v0, v1, s[2:3]
    s_endpgm
    .amdhsa_kernel k
      .amdhsa_user_sgpr_private_segment_buffer 1
      .amdhsa_user_sgpr_kernarg_segment_ptr 1
      .amdhsa_next_free_vgpr 4
      .amdhsa_next_free_sgpr 8
    .end_amdhsa_kernel
    .amdgpu_metadata
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .args:
      - { .offset: 0, .size: 8, .value_kind: global_buffer, .is_restrict: true }
      - { .offset: 8, .size: 8, .value_kind: global_buffer, .is_restrict: true }
    .end_amdgpu_metadata
