; The code keeps its variable in LDS, and reserves none.
; expect: different
; says: dynamic_lds
; waveproof: --mcpu gfx900
@a = internal addrspace(3) global i32 poison
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  store volatile i32 7, ptr addrspace(3) @a
  store i32 7, ptr addrspace(1) %p
  ret void
}
; after:
k:
    s_load_dwordx2 s[0:1], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v0, 0
    v_mov_b32 v1, 7
    ds_write_b32 v0, v1
    global_store_dword v0, v1, s[0:1]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
