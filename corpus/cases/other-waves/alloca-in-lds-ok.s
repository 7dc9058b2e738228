; An alloca has gone to LDS, and each work-item has its own slots.
; expect: equivalent
; command: check --trials 256 --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %i) "amdgpu-flat-work-group-size"="128,128" !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %slots = alloca [4 x i32], addrspace(5)
  %index = and i32 %i, 3
  %slot = getelementptr i32, ptr addrspace(5) %slots, i32 %index
  store i32 %x, ptr addrspace(5) %slot
  %value = load i32, ptr addrspace(5) %slot
  %out = getelementptr i32, ptr addrspace(1) %p, i32 %x
  store i32 %value, ptr addrspace(1) %out
  ret void
}
!0 = !{i32 128, i32 1, i32 1}
; after:
k:
    s_load_dwordx4 s[0:3], s[8:9], 0
    v_and_b32 v1, 127, v0
    s_waitcnt lgkmcnt(0)
    s_and_b32 s2, s2, 3
    v_lshl_add_u32 v1, v1, 2, s2
    v_lshlrev_b32 v1, 2, v1
    ds_write_b32 v1, v0
    ds_read_b32 v1, v1
    v_lshlrev_b32 v0, 2, v0
    s_waitcnt lgkmcnt(0)
    global_store_dword v0, v1, s[0:1]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_group_segment_fixed_size 2048
    .amdhsa_kernarg_size 16
    .amdhsa_user_sgpr_private_segment_buffer 1
    .amdhsa_user_sgpr_dispatch_ptr 1
    .amdhsa_user_sgpr_queue_ptr 1
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 2
    .amdhsa_next_free_sgpr 12
    .amdhsa_float_denorm_mode_32 3
.end_amdhsa_kernel
