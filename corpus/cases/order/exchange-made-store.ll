; A store ends a release sequence, which an exchange carries on.
; expect: different
; says: not an atomic
; command: check --trials 512
; waveproof: --mcpu gfx900
define void @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %x = atomicrmw xchg ptr addrspace(1) %p, i32 1 monotonic
  ret void
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v4, 1
    global_store_dword v[0:1], v4, off
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
