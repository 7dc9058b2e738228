; An unsigned field at offset 0 is dropped if its source has enough sign bits, which is right only for sbfe.
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 < %s | FileCheck %s

define i32 @f(i32 %x) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    v_ashrrev_i32_e32 v0, 28, v0
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %s = ashr i32 %x, 28
  %r = call i32 @llvm.amdgcn.ubfe.i32(i32 %s, i32 0, i32 6)
  ret i32 %r
}
