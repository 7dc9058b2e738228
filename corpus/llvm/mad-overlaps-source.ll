; GlobalISel of LLVM 21 lets the result of v_mad_u64_u32 overlap a source, which gfx11.0 gets wrong.
; RUN: llc -global-isel -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100 < %s | FileCheck %s

define i64 @f(i32 %a, i32 %b) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    v_mad_u64_u32 v[0:1], null, v0, v1, 0
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %r = mul i64 %x, %y
  ret i64 %r
}
