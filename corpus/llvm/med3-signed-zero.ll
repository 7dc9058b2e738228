; minimumnum orders -0.0 below +0.0. By AMD's pseudocode, v_med3_f32 takes them as equal when it drops the greatest.
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100 < %s | FileCheck %s

define float @f(float nofpclass(nan) %a, float nofpclass(nan) %b, float nofpclass(nan) %c) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    v_med3_f32 v0, v0, v1, v2
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %low = call nnan float @llvm.minimumnum.f32(float %a, float %b)
  %high = call nnan float @llvm.maximumnum.f32(float %a, float %b)
  %capped = call nnan float @llvm.minimumnum.f32(float %high, float %c)
  %r = call nnan float @llvm.maximumnum.f32(float %low, float %capped)
  ret float %r
}
