; LLVM 21 swaps the two bits of `op_sel` that choose the source's byte.
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx950 < %s | FileCheck %s

define float @f(i32 %a, float %scale) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    v_cvt_scalef32_f32_fp8 v0, v0, v1 op_sel:[0,1,0]
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %r = call float @llvm.amdgcn.cvt.scalef32.f32.fp8(i32 %a, float %scale, i32 1)
  ret float %r
}
