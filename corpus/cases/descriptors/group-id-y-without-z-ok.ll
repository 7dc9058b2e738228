; With z not enabled, all of ttmp7 is the group's y.
; expect: equivalent
; waveproof: --mcpu gfx1200
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p) #0 {
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  store i32 %y, ptr addrspace(1) %p
  ret void
}
attributes #0 = { "amdgpu-no-workgroup-id-z" "amdgpu-no-cluster-id-z" }
; after:
k:
    s_load_b64 s[0:1], s[0:1], 0
    s_mov_b32 s2, ttmp7
    v_mov_b32 v0, 0
    v_mov_b32 v1, s2
    s_wait_kmcnt 0
    global_store_b32 v0, v1, s[0:1]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_wavefront_size32 1
    .amdhsa_system_sgpr_workgroup_id_y 1
    .amdhsa_system_sgpr_workgroup_id_z 0
.end_amdhsa_kernel
