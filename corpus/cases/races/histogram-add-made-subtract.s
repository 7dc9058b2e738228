; kernels/histogram.c. The verdict must name the counts that `run` gives, though lanes share bins.
; expect: different
; waveproof: --mcpu gfx1100
k:
    s_load_b32 s4, s[0:1], 0x10
    s_load_b64 s[2:3], s[0:1], 0x8
    v_dual_mov_b32 v1, 0 :: v_dual_lshlrev_b32 v2, 2, v0
    v_lshl_or_b32 v0, s15, 6, v0
    ds_store_b32 v2, v1
    s_waitcnt lgkmcnt(0)
    s_barrier
    buffer_gl0_inv
    s_cmp_eq_u32 s4, 0
    s_cbranch_scc1 .LBB0_3
    s_load_b64 s[0:1], s[0:1], 0x0
    v_dual_mov_b32 v3, 1 :: v_dual_mov_b32 v4, v0
.LBB0_2:
    v_and_b32_e32 v5, 0xffff, v4
    v_add_nc_u32_e32 v4, 0x61, v4
    s_add_i32 s4, s4, -1
    s_cmp_lg_u32 s4, 0
    v_lshlrev_b32_e32 v5, 2, v5
    s_waitcnt lgkmcnt(0)
    global_load_b32 v5, v5, s[0:1]
    s_waitcnt vmcnt(0)
    v_lshrrev_b32_e32 v5, 24, v5
    v_and_b32_e32 v5, 0xfc, v5
    ds_add_u32 v5, v3
    s_cbranch_scc1 .LBB0_2
.LBB0_3:
    s_waitcnt lgkmcnt(0)
    s_barrier
    buffer_gl0_inv
    ds_load_b32 v2, v2
    v_lshlrev_b64 v[0:1], 2, v[0:1]
    v_add_co_u32 v0, vcc_lo, s2, v0
    v_add_co_ci_u32_e64 v1, null, s3, v1, vcc_lo
    s_waitcnt lgkmcnt(0)
    global_store_b32 v[0:1], v2, off
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 6
    .amdhsa_next_free_sgpr 16
    .amdhsa_group_segment_fixed_size 256
    .amdhsa_user_sgpr_count 15
    .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .max_flat_workgroup_size: 64
    .args:
      - { .offset: 0, .size: 8, .value_kind: global_buffer, .is_restrict: true }
      - { .offset: 8, .size: 8, .value_kind: global_buffer, .is_restrict: true }
      - { .offset: 16, .size: 4, .value_kind: by_value }
.end_amdgpu_metadata
; after:
k:
    s_load_b32 s4, s[0:1], 0x10
    s_load_b64 s[2:3], s[0:1], 0x8
    v_dual_mov_b32 v1, 0 :: v_dual_lshlrev_b32 v2, 2, v0
    v_lshl_or_b32 v0, s15, 6, v0
    ds_store_b32 v2, v1
    s_waitcnt lgkmcnt(0)
    s_barrier
    buffer_gl0_inv
    s_cmp_eq_u32 s4, 0
    s_cbranch_scc1 .LBB0_3
    s_load_b64 s[0:1], s[0:1], 0x0
    v_dual_mov_b32 v3, 1 :: v_dual_mov_b32 v4, v0
.LBB0_2:
    v_and_b32_e32 v5, 0xffff, v4
    v_sub_nc_u32_e32 v4, 0x61, v4
    s_add_i32 s4, s4, -1
    s_cmp_lg_u32 s4, 0
    v_lshlrev_b32_e32 v5, 2, v5
    s_waitcnt lgkmcnt(0)
    global_load_b32 v5, v5, s[0:1]
    s_waitcnt vmcnt(0)
    v_lshrrev_b32_e32 v5, 24, v5
    v_and_b32_e32 v5, 0xfc, v5
    ds_add_u32 v5, v3
    s_cbranch_scc1 .LBB0_2
.LBB0_3:
    s_waitcnt lgkmcnt(0)
    s_barrier
    buffer_gl0_inv
    ds_load_b32 v2, v2
    v_lshlrev_b64 v[0:1], 2, v[0:1]
    v_add_co_u32 v0, vcc_lo, s2, v0
    v_add_co_ci_u32_e64 v1, null, s3, v1, vcc_lo
    s_waitcnt lgkmcnt(0)
    global_store_b32 v[0:1], v2, off
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 6
    .amdhsa_next_free_sgpr 16
    .amdhsa_group_segment_fixed_size 256
    .amdhsa_user_sgpr_count 15
    .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .max_flat_workgroup_size: 64
    .args:
      - { .offset: 0, .size: 8, .value_kind: global_buffer, .is_restrict: true }
      - { .offset: 8, .size: 8, .value_kind: global_buffer, .is_restrict: true }
      - { .offset: 16, .size: 4, .value_kind: by_value }
.end_amdgpu_metadata
