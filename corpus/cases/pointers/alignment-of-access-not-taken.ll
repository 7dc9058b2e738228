; An aligned load that does not run says nothing of its pointer, so p | 1 is not p + 1.
; expect: different
; waveproof: --mcpu gfx900
define i32 @f(ptr addrspace(1) %p, i1 %c) {
  br i1 %c, label %a, label %b
a:
  %r = load i32, ptr addrspace(1) %p, align 16
  ret i32 %r
b:
  %q = getelementptr i8, ptr addrspace(1) %p, i64 1
  %y = load i8, ptr addrspace(1) %q
  %z = zext i8 %y to i32
  ret i32 %z
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_and_b32_e32 v2, 1, v2
    v_cmp_ne_u32_e32 vcc, 1, v2
    s_and_saveexec_b64 s[4:5], vcc
    s_xor_b64 s[4:5], exec, s[4:5]
    s_cbranch_execz .LBB0_2
    v_or_b32_e32 v0, 1, v0
    global_load_ubyte v2, v[0:1], off
.LBB0_2:
    s_andn2_saveexec_b64 s[4:5], s[4:5]
    s_cbranch_execz .LBB0_4
    global_load_dword v2, v[0:1], off
.LBB0_4:
    s_or_b64 exec, exec, s[4:5]
    s_waitcnt vmcnt(0)
    v_mov_b32_e32 v0, v2
    s_setpc_b64 s[30:31]
