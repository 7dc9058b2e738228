; floor(x) becomes x - (isnan(x) ? x : fract(x)), with the test the wrong way round.
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx600 -global-isel < %s | FileCheck %s

define double @f(double %x) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    v_fract_f64_e32 v[2:3], v[0:1]
; CHECK-NEXT:    v_mov_b32_e32 v4, -1
; CHECK-NEXT:    v_mov_b32_e32 v5, 0x3fefffff
; CHECK-NEXT:    v_min_f64 v[2:3], v[2:3], v[4:5]
; CHECK-NEXT:    v_cmp_o_f64_e32 vcc, v[0:1], v[0:1]
; CHECK-NEXT:    v_cndmask_b32_e32 v2, v2, v0, vcc
; CHECK-NEXT:    v_cndmask_b32_e32 v3, v3, v1, vcc
; CHECK-NEXT:    v_add_f64 v[0:1], v[0:1], -v[2:3]
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %r = call double @llvm.floor.f64(double %x)
  ret double %r
}
