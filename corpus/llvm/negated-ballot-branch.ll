; "Some lane is false" is taken for "no lane is true".
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030 < %s | FileCheck %s

define amdgpu_cs i32 @f(i32 %a, i32 %b) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    v_cmp_eq_u32_e32 vcc_lo, 3, v0
; CHECK-NEXT:    v_cmp_eq_u32_e64 s0, 5, v1
; CHECK-NEXT:    s_or_b32 vcc_lo, vcc_lo, s0
; CHECK-NEXT:    s_cbranch_vccnz .LBB0_2
; CHECK-NEXT:  ; %bb.1: ; %yes
; CHECK-NEXT:    s_mov_b32 s0, 7
; CHECK-NEXT:    s_branch .LBB0_3
; CHECK-NEXT:  .LBB0_2: ; %no
; CHECK-NEXT:    s_mov_b32 s0, 9
; CHECK-NEXT:    s_branch .LBB0_3
; CHECK-NEXT:  .LBB0_3:
  %x = icmp eq i32 %a, 3
  %y = icmp eq i32 %b, 5
  %either = or i1 %x, %y
  %lanes = call i32 @llvm.amdgcn.icmp.i32.i1(i1 %either, i1 false, i32 32)
  %some = icmp ne i32 %lanes, 0
  br i1 %some, label %yes, label %no
yes:
  ret i32 7
no:
  ret i32 9
}
