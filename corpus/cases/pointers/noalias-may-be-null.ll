; noalias does not mean nonnull.
; expect: different
; waveproof: --mcpu gfx900
define i32 @f(ptr addrspace(1) noalias %p) {
  %n = icmp eq ptr addrspace(1) %p, null
  br i1 %n, label %a, label %b
a:
  ret i32 7
b:
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_cmp_ne_u64_e32 vcc, 0, v[0:1]
    v_mov_b32_e32 v2, 8
    s_and_saveexec_b64 s[4:5], vcc
    s_cbranch_execz .LBB0_2
    global_load_dword v2, v[0:1], off
.LBB0_2:
    s_or_b64 exec, exec, s[4:5]
    s_waitcnt vmcnt(0)
    v_mov_b32_e32 v0, v2
    s_setpc_b64 s[30:31]
