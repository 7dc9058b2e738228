; Three comparisons become one of v_max3_f32, whose operands are not quieted, so a signalling NaN hides the others.
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100 < %s | FileCheck %s

define i1 @f(float %a, float %b, float %c, float %limit) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    v_max3_f32 v0, v0, v1, v2
; CHECK-NEXT:    s_delay_alu instid0(VALU_DEP_1)
; CHECK-NEXT:    v_cmp_gt_f32_e32 vcc_lo, v0, v3
; CHECK-NEXT:    v_cndmask_b32_e64 v0, 0, 1, vcc_lo
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %x = fcmp ogt float %a, %limit
  %y = fcmp ogt float %b, %limit
  %z = fcmp ogt float %c, %limit
  %xy = or i1 %x, %y
  %r = or i1 %xy, %z
  ret i1 %r
}
