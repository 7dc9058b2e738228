; With an index of 16 the result is %x, whose register the indexed write overwrites.
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 < %s | FileCheck %s

define i32 @f(<16 x i32> %v, i32 inreg %i, i32 %x) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    s_mov_b32 m0, s16
; CHECK-NEXT:    s_cmp_lt_u32 s16, 16
; CHECK-NEXT:    v_movreld_b32_e32 v0, 7
; CHECK-NEXT:    s_cselect_b64 vcc, -1, 0
; CHECK-NEXT:    v_cndmask_b32_e32 v0, v16, v3, vcc
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %w = insertelement <16 x i32> %v, i32 7, i32 %i
  %e = extractelement <16 x i32> %w, i32 3
  %c = icmp ult i32 %i, 16
  %r = select i1 %c, i32 %e, i32 %x
  ret i32 %r
}
