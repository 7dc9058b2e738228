; A kernel that loads, computes and stores.
; expect: proved
; waveproof: --mcpu gfx900
    .text
k:
    s_load_dwordx4 s[0:3], s[4:5], 0x0
    v_lshlrev_b32 v0, 2, v0
    s_waitcnt lgkmcnt(0)
    global_load_dword v1, v0, s[0:1]
    s_waitcnt vmcnt(0)
    v_mul_lo_u32 v1, v1, 5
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
    global_load_dword v1, v0, s[0:1]
    s_waitcnt vmcnt(0)
    v_lshl_add_u32 v1, v1, 2, v1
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
