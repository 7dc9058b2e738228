; Bytes are packed as if each were in range, so an element that is poison corrupts the next.
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100 < %s | FileCheck %s

define <4 x i8> @f(<4 x float> %x) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    v_cvt_i32_f32_e32 v3, v3
; CHECK-NEXT:    v_cvt_i32_f32_e32 v2, v2
; CHECK-NEXT:    v_cvt_i32_f32_e32 v1, v1
; CHECK-NEXT:    v_cvt_i32_f32_e32 v0, v0
; CHECK-NEXT:    s_delay_alu instid0(VALU_DEP_4) | instskip(NEXT) | instid1(VALU_DEP_1)
; CHECK-NEXT:    v_lshlrev_b16 v3.l, 8, v3.l
; CHECK-NEXT:    v_or_b16 v2.h, v2.l, v3.l
; CHECK-NEXT:    s_delay_alu instid0(VALU_DEP_4) | instskip(SKIP_1) | instid1(VALU_DEP_3)
; CHECK-NEXT:    v_lshlrev_b16 v2.l, 8, v1.l
; CHECK-NEXT:    v_mov_b16_e32 v3.l, 0
; CHECK-NEXT:    v_mov_b16_e32 v3.h, v2.h
; CHECK-NEXT:    s_delay_alu instid0(VALU_DEP_3) | instskip(SKIP_2) | instid1(VALU_DEP_4)
; CHECK-NEXT:    v_or_b16 v0.l, v0.l, v2.l
; CHECK-NEXT:    v_lshrrev_b32_e32 v1, 8, v2
; CHECK-NEXT:    v_mov_b16_e32 v2.l, v2.h
; CHECK-NEXT:    v_lshrrev_b32_e32 v3, 24, v3
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %r = fptoui <4 x float> %x to <4 x i8>
  ret <4 x i8> %r
}
