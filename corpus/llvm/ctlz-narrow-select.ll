; A narrow ctlz that gives -1 for zero becomes v_ffbh_u32, which also counts the bits above the type.
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 < %s | FileCheck %s

define i8 @f(i8 %x) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    v_ffbh_u32_sdwa v0, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_0
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %n = call i8 @llvm.ctlz.i8(i8 %x, i1 false)
  %zero = icmp eq i8 %x, 0
  %r = select i1 %zero, i8 -1, i8 %n
  ret i8 %r
}
