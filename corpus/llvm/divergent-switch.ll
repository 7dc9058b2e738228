; A phi of uniform values after a divergent switch is kept in an SGPR.
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100 -global-isel < %s | FileCheck %s

define i32 @f(i32 %k, i32 inreg %a, i32 inreg %b, i32 inreg %c) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0: ; %entry
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    s_mov_b32 s4, exec_lo
; CHECK-NEXT:  ; implicit-def: $sgpr3
; CHECK-NEXT:    v_cmpx_le_i32_e32 1, v0
; CHECK-NEXT:    s_xor_b32 s4, exec_lo, s4
; CHECK-NEXT:    s_cbranch_execz .LBB0_8
; CHECK-NEXT:  ; %bb.1: ; %NodeBlock
; CHECK-NEXT:    s_mov_b32 s5, exec_lo
; CHECK-NEXT:  ; implicit-def: $sgpr3
; CHECK-NEXT:    v_cmpx_le_i32_e32 2, v0
; CHECK-NEXT:    s_xor_b32 s5, exec_lo, s5
; CHECK-NEXT:    s_cbranch_execz .LBB0_5
; CHECK-NEXT:  ; %bb.2: ; %LeafBlock1
; CHECK-NEXT:    s_mov_b32 s3, 0
; CHECK-NEXT:    s_mov_b32 s6, exec_lo
; CHECK-NEXT:    v_cmpx_eq_u32_e32 2, v0
; CHECK-NEXT:  ; %bb.3: ; %third
; CHECK-NEXT:    s_mov_b32 s3, s2
; CHECK-NEXT:  ; %bb.4: ; %Flow
; CHECK-NEXT:    s_or_b32 exec_lo, exec_lo, s6
; CHECK-NEXT:  .LBB0_5: ; %Flow5
; CHECK-NEXT:    s_and_not1_saveexec_b32 s2, s5
; CHECK-NEXT:  ; %bb.6: ; %second
; CHECK-NEXT:    s_mov_b32 s3, s1
; CHECK-NEXT:  ; %bb.7: ; %Flow6
; CHECK-NEXT:    s_or_b32 exec_lo, exec_lo, s2
; CHECK-NEXT:  ; implicit-def: $vgpr0
; CHECK-NEXT:  .LBB0_8: ; %Flow8
; CHECK-NEXT:    s_and_not1_saveexec_b32 s1, s4
; CHECK-NEXT:    s_cbranch_execz .LBB0_12
; CHECK-NEXT:  ; %bb.9: ; %LeafBlock
; CHECK-NEXT:    s_mov_b32 s3, 0
; CHECK-NEXT:    s_mov_b32 s2, exec_lo
; CHECK-NEXT:    v_cmpx_eq_u32_e32 0, v0
; CHECK-NEXT:  ; %bb.10: ; %first
; CHECK-NEXT:    s_mov_b32 s3, s0
; CHECK-NEXT:  ; %bb.11: ; %Flow7
; CHECK-NEXT:    s_or_b32 exec_lo, exec_lo, s2
; CHECK-NEXT:  .LBB0_12: ; %done
; CHECK-NEXT:    s_delay_alu instid0(SALU_CYCLE_1)
; CHECK-NEXT:    s_or_b32 exec_lo, exec_lo, s1
; CHECK-NEXT:    v_mov_b32_e32 v0, s3
; CHECK-NEXT:    s_setpc_b64 s[30:31]
entry:
  switch i32 %k, label %done [
    i32 0, label %first
    i32 1, label %second
    i32 2, label %third
  ]
first:
  br label %done
second:
  br label %done
third:
  br label %done
done:
  %r = phi i32 [ 0, %entry ], [ %a, %first ], [ %b, %second ], [ %c, %third ]
  ret i32 %r
}
