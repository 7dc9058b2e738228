; PCIe has no atomic `or`, which LLVM heeds since 22.
; expect: different
; says: fine-grained or remote
; command: check --trials 256
; waveproof: --mcpu gfx90a
target triple = "amdgcn-amd-amdhsa"
define void @f(ptr addrspace(1) %p, i32 %a) {
  %r = atomicrmw or ptr addrspace(1) %p, i32 %a monotonic
  ret void
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_atomic_or v[0:1], v2, off
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
    .set f.num_named_barrier, 0
; TotalNumSgprs: 32
