; Without f16 instructions a select goes through f32, which quiets a signalling NaN that it should only copy.
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx700 < %s | FileCheck %s

define void @f(ptr addrspace(1) %p, ptr addrspace(1) %q, i1 %c) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    s_mov_b32 s6, 0
; CHECK-NEXT:    s_mov_b32 s7, 0xf000
; CHECK-NEXT:    s_mov_b32 s4, s6
; CHECK-NEXT:    s_mov_b32 s5, s6
; CHECK-NEXT:    buffer_load_ushort v0, v[0:1], s[4:7], 0 addr64
; CHECK-NEXT:    v_and_b32_e32 v4, 1, v4
; CHECK-NEXT:    v_cmp_eq_u32_e32 vcc, 1, v4
; CHECK-NEXT:    s_waitcnt vmcnt(0)
; CHECK-NEXT:    v_cvt_f32_f16_e32 v1, v0
; CHECK-NEXT:    v_cvt_f32_f16_e64 v0, -v0
; CHECK-NEXT:    v_cndmask_b32_e32 v0, v0, v1, vcc
; CHECK-NEXT:    v_cvt_f16_f32_e32 v0, v0
; CHECK-NEXT:    buffer_store_short v0, v[2:3], s[4:7], 0 addr64
; CHECK-NEXT:    s_waitcnt vmcnt(0)
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %x = load half, ptr addrspace(1) %p
  %n = fneg half %x
  %r = select i1 %c, half %x, half %n
  store half %r, ptr addrspace(1) %q
  ret void
}
