    .amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
    .text
    .type k,@function
k:
    s_load_dwordx2 s[0:1], s[4:5], 0x0
    s_getpc_b64 s[2:3]
    s_add_u32 s2, s2, table@rel32@lo+4
    s_addc_u32 s3, s3, table@rel32@hi+12
.LBB0_1:
    global_load_dword v1, v0, s[2:3] offset:4
    s_waitcnt vmcnt(0) lgkmcnt(0)
    v_cmp_eq_u32_e32 vcc_lo, shared@abs32@lo, v1
    s_cbranch_vccz .LBB0_1
    global_store_dword v0, v1, s[0:1]
    s_endpgm
    .section .rodata,"a",@progbits
    .amdhsa_kernel k
        .amdhsa_group_segment_fixed_size 64
        .amdhsa_private_segment_fixed_size 16
        .amdhsa_kernarg_size 12
        .amdhsa_user_sgpr_private_segment_buffer 1
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_system_vgpr_workitem_id 2
        .amdhsa_wavefront_size32 1
        .amdhsa_next_free_vgpr max(totalnumvgprs(0, k.num_vgpr), 1)
        .amdhsa_next_free_sgpr 6
        .amdhsa_float_round_mode_32 1
    .end_amdhsa_kernel
    .text
.Lfunc_end0:
    .size k, .Lfunc_end0-k
    .set k.num_vgpr, 2
    .amdgpu_lds shared, 64, 16
    .section .rodata
table: .long 1, 2, k-table
    .amdgpu_metadata
---
amdhsa.kernels:
  - .args:
      - { .name: out, .offset: 0, .size: 8, .value_kind: global_buffer, .is_restrict: true }
      - { .offset: 8, .size: 2, .value_kind: hidden_group_size_x }
    .max_flat_workgroup_size: 256
    .reqd_workgroup_size: [64, 1, 1]
    .symbol: k.kd
...
    .end_amdgpu_metadata
