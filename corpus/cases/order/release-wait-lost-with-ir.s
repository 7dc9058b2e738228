; The IR says that the wait is a release.
; expect: different
; says: in flight
; command: check --trials 512
; waveproof: --mcpu gfx1030
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v4, 1
    global_store_dword v[0:1], v4, off
    s_waitcnt_vscnt null, 0
    global_store_dword v[2:3], v4, off
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v4, 1
    global_store_dword v[0:1], v4, off
    global_store_dword v[2:3], v4, off
    s_setpc_b64 s[30:31]
; ir:
define void @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  store i32 1, ptr addrspace(1) %p
  store atomic i32 1, ptr addrspace(1) %q syncscope("agent") release, align 4
  ret void
}
