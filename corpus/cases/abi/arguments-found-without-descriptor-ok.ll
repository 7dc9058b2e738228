; With no descriptor, the code shows which registers point at a kernel's arguments.
; expect: equivalent
; waveproof: --mcpu gfx700
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %in) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %g = getelementptr i32, ptr addrspace(1) %in, i32 %t
  %v = load i32, ptr addrspace(1) %g
  %a = and i32 %v, 5
  %b = lshr i32 %v, 9
  store volatile i32 %a, ptr addrspace(1) poison
  store volatile i32 %b, ptr addrspace(1) poison
  ret void
}
; after:
k:
    s_load_dwordx2 s[0:1], s[8:9], 0x0
    v_lshlrev_b32_e32 v0, 2, v0
    s_add_i32 s12, s12, s17
    s_mov_b32 flat_scratch_lo, s13
    s_lshr_b32 flat_scratch_hi, s12, 8
    s_waitcnt lgkmcnt(0)
    v_mov_b32_e32 v1, s1
    v_add_i32_e32 v0, vcc, s0, v0
    v_addc_u32_e32 v1, vcc, 0, v1, vcc
    flat_load_dword v0, v[0:1]
    s_waitcnt vmcnt(0)
    v_and_b32_e32 v1, 5, v0
    v_lshrrev_b32_e32 v0, 9, v0
    flat_store_dword v[0:1], v1
    s_waitcnt vmcnt(0)
    flat_store_dword v[0:1], v0
    s_waitcnt vmcnt(0)
    s_endpgm
