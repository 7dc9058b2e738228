; The store is done before the position goes out.
; expect: equivalent
; command: check --trials 256
; waveproof: --mcpu gfx1100
define amdgpu_vs void @f(ptr addrspace(1) %p, float %x) {
  store float %x, ptr addrspace(1) %p
  fence syncscope("agent") release
  call void @llvm.amdgcn.exp.f32(i32 12, i32 15, float %x, float %x, float %x, float %x, i1 true, i1 false)
  ret void
}
; after:
f:
    global_store_b32 v[0:1], v2, off
    s_waitcnt_vscnt null, 0
    exp pos0 v2, v2, v2, v2 done
    s_endpgm
