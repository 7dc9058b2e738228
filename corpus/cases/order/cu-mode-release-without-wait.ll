; Since LLVM 22 a release waits in CU mode too, so that another wave can pass it on.
; expect: different
; says: in flight at this s_barrier
; command: check --trials 256
; waveproof: --mcpu gfx1030
target triple = "amdgcn-amd-amdhsa"
define void @f(ptr addrspace(3) %p, ptr addrspace(1) %q) "target-features"="+cumode" {
store i32 1, ptr addrspace(1) %q
fence syncscope("workgroup") release
call void @llvm.amdgcn.s.barrier()
fence syncscope("workgroup") acquire
ret void
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32_e32 v0, 1
    global_store_dword v[1:2], v0, off
    s_barrier
    s_setpc_b64 s[30:31]
    .set f.num_named_barrier, 0
; TotalNumSgprs: 32
