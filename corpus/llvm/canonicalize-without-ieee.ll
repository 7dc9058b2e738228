; With IEEE off, v_max does not quiet a signalling NaN.
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100 < %s | FileCheck %s

define amdgpu_ps float @f(float %x) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    v_max_f32_e32 v0, v0, v0
; CHECK-NEXT:    ; return to shader part epilog
  %r = call float @llvm.canonicalize.f32(float %x)
  ret float %r
}
