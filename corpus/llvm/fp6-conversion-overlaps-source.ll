; The result of a conversion that takes several passes overlaps its source.
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx950 < %s | FileCheck %s

define <6 x i32> @f(<16 x float> %a, float %scale) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    v_cvt_scalef32_2xpk16_fp6_f32 v[0:5], v[0:15], v[0:15], v16
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %r = call <6 x i32> @llvm.amdgcn.cvt.scalef32.2xpk16.fp6.f32(<16 x float> %a, <16 x float> %a, float %scale)
  ret <6 x i32> %r
}
