; The IR allows groups of 1,024, and AFTER's metadata cannot take that back.
; expect: different
; waveproof: --mcpu gfx900
define amdgpu_kernel void @k(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="1,1024" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %low = and i32 %t, 255
  store i32 %low, ptr addrspace(1) %p
  ret void
}
; after:
k:
    s_load_dwordx2 s[0:1], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v1, 0
    global_store_dword v1, v0, s[0:1]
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
    .max_flat_workgroup_size: 256
    .args:
      - { .offset: 0, .size: 8, .value_kind: global_buffer }
.end_amdgpu_metadata
