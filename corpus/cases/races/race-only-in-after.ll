; The values agree whichever lane wins, but only AFTER's lanes race.
; expect: unknown
; says: lanes race here
; command: check --trials 2048
; waveproof: --mcpu gfx900
define amdgpu_kernel void @k(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="64,64" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = alloca i32, addrspace(5)
  store i32 0, ptr addrspace(5) %a
  %v = load i32, ptr addrspace(5) %a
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
    v_mov_b32 v1, 0
    ds_write_b32 v1, v0
    ds_read_b32 v1, v1
    s_waitcnt lgkmcnt(0)
    v_lshrrev_b32 v1, 6, v1
    s_waitcnt vmcnt(0) lgkmcnt(0)
    global_store_dword v2, v1, s[0:1]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_group_segment_fixed_size 4
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .max_flat_workgroup_size: 64
    .args:
      - { .offset: 0, .size: 8, .value_kind: global_buffer }
.end_amdgpu_metadata
