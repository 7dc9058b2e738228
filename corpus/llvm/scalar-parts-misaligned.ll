; The scalar cache aligns the base and the offset each by itself, though only their sum is known to be aligned.
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1200 < %s | FileCheck %s

define amdgpu_ps i32 @f(ptr addrspace(4) inreg %p, i32 inreg %n) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_load_b32 s0, s[0:1], s2 offset:0x0
; CHECK-NEXT:    s_wait_kmcnt 0x0
; CHECK-NEXT:    ; return to shader part epilog
  %wide = zext i32 %n to i64
  %q = getelementptr i8, ptr addrspace(4) %p, i64 %wide
  %r = load i32, ptr addrspace(4) %q, align 4
  ret i32 %r
}
