; A volatile copy loads past the caches.
; expect: different
; says: lacks cache bits
; command: check --trials 256
; waveproof: --mcpu gfx1030
target triple = "amdgcn-amd-amdhsa"
define void @f(ptr addrspace(1) noalias %p, ptr addrspace(1) noalias %q) {
call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) align 4 %p, ptr addrspace(1) align 4 %q, i64 8, i1 true)
ret void
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_dwordx2 v[2:3], v[2:3], off
    s_waitcnt vmcnt(0)
    global_store_dwordx2 v[0:1], v[2:3], off
    s_setpc_b64 s[30:31]
