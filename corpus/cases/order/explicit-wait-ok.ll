; The IR asks for this wait by an intrinsic.
; expect: equivalent
; command: check --trials 256
; waveproof: --mcpu gfx90a
target triple = "amdgcn-amd-amdhsa"
define void @f(ptr addrspace(3) %p) {
  store i32 1, ptr addrspace(3) %p
  call void @llvm.amdgcn.s.waitcnt(i32 49279)
  call void @llvm.amdgcn.s.barrier()
  ret void
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v1, 1
    ds_write_b32 v0, v1
    s_waitcnt lgkmcnt(0)
    s_barrier
    s_setpc_b64 s[30:31]
