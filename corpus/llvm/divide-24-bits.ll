; A 24-bit division goes through an f32 reciprocal, and corrects a quotient that is too low but not one too high.
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 < %s | FileCheck %s

define i32 @f(i32 %a, i32 %b) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    v_lshrrev_b32_e32 v1, 8, v1
; CHECK-NEXT:    v_cvt_f32_u32_e32 v1, v1
; CHECK-NEXT:    v_lshrrev_b32_e32 v0, 8, v0
; CHECK-NEXT:    v_cvt_f32_u32_e32 v0, v0
; CHECK-NEXT:    v_rcp_iflag_f32_e32 v2, v1
; CHECK-NEXT:    v_mul_f32_e32 v2, v0, v2
; CHECK-NEXT:    v_trunc_f32_e32 v2, v2
; CHECK-NEXT:    v_cvt_u32_f32_e32 v3, v2
; CHECK-NEXT:    v_mad_f32 v0, -v2, v1, v0
; CHECK-NEXT:    v_cmp_ge_f32_e64 vcc, |v0|, v1
; CHECK-NEXT:    v_addc_co_u32_e32 v0, vcc, 0, v3, vcc
; CHECK-NEXT:    v_and_b32_e32 v0, 0xffffff, v0
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %n = lshr i32 %a, 8
  %d = lshr i32 %b, 8
  %r = udiv i32 %n, %d
  ret i32 %r
}
