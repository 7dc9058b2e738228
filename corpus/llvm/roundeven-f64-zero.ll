; Adding and subtracting 2^52 turns a result of -0.0 into +0.0.
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx600 < %s | FileCheck %s

define double @f(double %x) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    s_brev_b32 s6, -2
; CHECK-NEXT:    v_mov_b32_e32 v2, 0x43300000
; CHECK-NEXT:    v_bfi_b32 v3, s6, v2, v1
; CHECK-NEXT:    v_mov_b32_e32 v2, 0
; CHECK-NEXT:    s_mov_b32 s4, -1
; CHECK-NEXT:    v_add_f64 v[4:5], v[0:1], v[2:3]
; CHECK-NEXT:    s_mov_b32 s5, 0x432fffff
; CHECK-NEXT:    v_add_f64 v[2:3], v[4:5], -v[2:3]
; CHECK-NEXT:    v_cmp_gt_f64_e64 vcc, |v[0:1]|, s[4:5]
; CHECK-NEXT:    v_cndmask_b32_e32 v0, v2, v0, vcc
; CHECK-NEXT:    v_cndmask_b32_e32 v1, v3, v1, vcc
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %r = call double @llvm.rint.f64(double %x)
  ret double %r
}
