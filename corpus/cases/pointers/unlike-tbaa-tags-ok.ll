; Accesses of unrelated types do not meet, so the load may pass the store.
; expect: equivalent
; waveproof: --mcpu gfx900
define i32 @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  store i32 1, ptr addrspace(1) %p, !tbaa !3
  %r = load i32, ptr addrspace(1) %q, !tbaa !4
  ret i32 %r
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!3 = !{!1, !1, i64 0}
!2 = !{!"float", !0, i64 0}
!4 = !{!2, !2, i64 0}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_dword v2, v[2:3], off
    v_mov_b32_e32 v3, 1
    global_store_dword v[0:1], v3, off
    s_waitcnt vmcnt(1)
    v_mov_b32_e32 v0, v2
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
