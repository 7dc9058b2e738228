; The result is not tied to the operand whose other three bytes it keeps.
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx950 < %s | FileCheck %s

define i32 @f(i32 %old, <2 x half> %a, i32 %seed, float %scale) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    v_cvt_scalef32_sr_pk_fp4_f16 v4, v1, v2, v3 op_sel:[0,0,1,0]
; CHECK-NEXT:    s_nop 0
; CHECK-NEXT:    v_add_u32_e32 v0, v4, v4
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %r = call i32 @llvm.amdgcn.cvt.scalef32.sr.pk.fp4.f16(i32 %old, <2 x half> %a, i32 %seed, float %scale, i32 1)
  %s = add i32 %r, %r
  ret i32 %s
}
