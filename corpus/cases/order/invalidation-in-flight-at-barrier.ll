; The group's other waves count on this wave's invalidation.
; expect: different
; says: the global_inv at
; command: check --trials 256
; waveproof: --mcpu gfx1200
target triple = "amdgcn-amd-amdhsa"
define void @f(ptr addrspace(1) %p) {
  %a = load atomic i32, ptr addrspace(1) %p syncscope("agent") acquire, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  ret void
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_wait_storecnt 0
    global_load_b32 v0, v[0:1], off scope:SCOPE_DEV
    s_wait_loadcnt 0
    global_inv scope:SCOPE_DEV
    s_barrier_signal -1
    s_barrier_wait -1
    s_wait_loadcnt 0
    s_setpc_b64 s[30:31]
    .set f.num_named_barrier, 0
; TotalNumSgprs: 32
