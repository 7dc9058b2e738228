; With 16-bit registers, a v_fma_mix that needs the high half of a pair reads the low one.
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100 -mattr=+real-true16 -global-isel < %s | FileCheck %s

define <2 x float> @f(<2 x half> %x, <2 x float> %y) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    v_fma_mix_f32 v3, v0, v1, v1 op_sel_hi:[1,0,0]
; CHECK-NEXT:    v_fma_mix_f32 v1, v0, v2, v2 op_sel_hi:[1,0,0]
; CHECK-NEXT:    s_delay_alu instid0(VALU_DEP_2)
; CHECK-NEXT:    v_mov_b32_e32 v0, v3
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %wide = fpext <2 x half> %x to <2 x float>
  %r = call <2 x float> @llvm.fma.v2f32(<2 x float> %wide, <2 x float> %y, <2 x float> %y)
  ret <2 x float> %r
}
