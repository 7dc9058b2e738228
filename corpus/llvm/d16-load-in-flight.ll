; LLVM 21 writes one half of a register while a load into the other half, which writes it all, is in flight.
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100 -mattr=+real-true16 < %s | FileCheck %s

define i16 @f(ptr addrspace(1) %p, i16 %x) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    global_load_d16_b16 v0, v[0:1], off
; CHECK-NEXT:    v_sub_nc_u16 v0.h, 5, v2.l
; CHECK-NEXT:    s_waitcnt vmcnt(0)
; CHECK-NEXT:    v_xor_b16 v0.l, v0.l, v0.h
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %v = load i16, ptr addrspace(1) %p
  %n = sub i16 5, %x
  %r = xor i16 %v, %n
  ret i16 %r
}
