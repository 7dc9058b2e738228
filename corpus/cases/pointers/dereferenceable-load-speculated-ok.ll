; A dereferenceable pointer may be read early.
; expect: equivalent
; waveproof: --mcpu gfx900
define i32 @f(ptr addrspace(1) align 4 dereferenceable(4) %p, i32 %c) {
e:
  %z = icmp eq i32 %c, 0
  br i1 %z, label %d, label %l
l:
  %v = load i32, ptr addrspace(1) %p
  br label %d
d:
  %r = phi i32 [0, %e], [%v, %l]
  ret i32 %r
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_dword v0, v[0:1], off
    v_cmp_ne_u32 vcc, 0, v2
    s_waitcnt vmcnt(0)
    v_cndmask_b32 v0, 0, v0, vcc
    s_setpc_b64 s[30:31]
