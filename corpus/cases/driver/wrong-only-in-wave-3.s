; A trial's wave may be any of its group's.
; expect: different
; waveproof: --mcpu gfx900
k:
    s_load_dwordx4 s[0:3], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_lshrrev_b32 v1, 6, v0
    v_cmp_eq_u32 vcc, 3, v1
    v_mov_b32 v1, 0
    v_lshlrev_b32 v0, 2, v0
.Lnext:
    s_cmp_lt_i32 s2, 1
    s_cbranch_scc1 .Ldone
    v_addc_co_u32 v1, vcc, 0, v1, vcc
    global_store_dword v0, v1, s[0:1]
    v_add_u32 v0, 1024, v0
    s_sub_u32 s2, s2, 256
    s_branch .Lnext
.Ldone:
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
    .reqd_workgroup_size: [256, 1, 1]
    .args:
      - { .offset: 0, .size: 8, .value_kind: global_buffer }
      - { .offset: 8, .size: 4, .value_kind: by_value }
.end_amdgpu_metadata
; after:
k:
    s_load_dwordx4 s[0:3], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_lshrrev_b32 v1, 6, v0
    v_cmp_eq_u32 vcc, 3, v1
    v_mov_b32 v1, 0
    v_lshlrev_b32 v0, 2, v0
.Lnext:
    s_cmp_lt_i32 s2, 1
    s_cbranch_scc1 .Ldone
    global_store_dword v0, v1, s[0:1]
    v_add_u32 v0, 1024, v0
    s_sub_u32 s2, s2, 256
    s_branch .Lnext
.Ldone:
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
    .reqd_workgroup_size: [256, 1, 1]
    .args:
      - { .offset: 0, .size: 8, .value_kind: global_buffer }
      - { .offset: 8, .size: 4, .value_kind: by_value }
.end_amdgpu_metadata
