; A release on gfx942 is a write-back, a wait and a store with its scope.
; expect: equivalent
; command: check --trials 512
; waveproof: --mcpu gfx942
define void @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  store i32 1, ptr addrspace(1) %p
  store atomic i32 1, ptr addrspace(1) %q syncscope("agent") release, align 4
  ret void
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v4, 1
    global_store_dword v[0:1], v4, off
    buffer_wbl2 sc1
    s_waitcnt vmcnt(0)
    global_store_dword v[2:3], v4, off sc1
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
