; Before gfx9, M0 bounds LDS addresses. LLVM 21 issues the first part of a split load before it sets M0.
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx700 -global-isel < %s | FileCheck %s

define i16 @f(ptr addrspace(3) %p) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    ds_read_u8 v1, v0 offset:1
; CHECK-NEXT:    s_mov_b32 m0, -1
; CHECK-NEXT:    ds_read_u8 v0, v0
; CHECK-NEXT:    s_waitcnt lgkmcnt(0)
; CHECK-NEXT:    v_lshlrev_b32_e32 v1, 8, v1
; CHECK-NEXT:    v_or_b32_e32 v0, v1, v0
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %r = load i16, ptr addrspace(3) %p, align 1
  ret i16 %r
}
