; Within a wave, program order is all that a fence needs.
; expect: equivalent
; waveproof: --mcpu gfx900
@lds = addrspace(3) global [64 x i32] poison
define amdgpu_kernel void @k(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %n = xor i32 %t, 1
  %own = getelementptr i32, ptr addrspace(3) @lds, i32 %t
  %other = getelementptr i32, ptr addrspace(3) @lds, i32 %n
  store i32 %t, ptr addrspace(3) %own
  fence syncscope("wavefront") release
  call void @llvm.amdgcn.wave.barrier()
  fence syncscope("wavefront") acquire
  %v = load i32, ptr addrspace(3) %other
  %out = getelementptr i32, ptr addrspace(1) %p, i32 %t
  store i32 %v, ptr addrspace(1) %out
  ret void
}
; after:
k:
    s_load_dwordx2 s[0:1], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_lshlrev_b32 v2, 2, v0
    v_xor_b32 v1, 4, v2
    ds_write_b32 v2, v0
    ds_read_b32 v1, v1
    s_waitcnt vmcnt(0) lgkmcnt(0)
    global_store_dword v2, v1, s[0:1]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_group_segment_fixed_size 256
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .max_flat_workgroup_size: 64
    .args:
      - { .offset: 0, .size: 8, .value_kind: global_buffer }
.end_amdgpu_metadata
