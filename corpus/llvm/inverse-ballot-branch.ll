; A value that depends on a branch on inverse.ballot is kept in an SGPR, as if all lanes went one way.
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100 -global-isel < %s | FileCheck %s

define amdgpu_cs void @f(i32 inreg %x, i32 inreg %mask, ptr addrspace(1) %out) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0: ; %entry
; CHECK-NEXT:    s_and_saveexec_b32 s2, s1
; CHECK-NEXT:  ; %bb.1: ; %triple
; CHECK-NEXT:    s_mul_i32 s0, s0, 3
; CHECK-NEXT:  ; %bb.2: ; %done
; CHECK-NEXT:    s_or_b32 exec_lo, exec_lo, s2
; CHECK-NEXT:    v_mov_b32_e32 v2, s0
; CHECK-NEXT:    global_store_b32 v[0:1], v2, off
; CHECK-NEXT:    s_endpgm
entry:
  %mine = call i1 @llvm.amdgcn.inverse.ballot.i32(i32 %mask)
  br i1 %mine, label %triple, label %done
triple:
  %y = mul i32 %x, 3
  br label %done
done:
  %r = phi i32 [ %x, %entry ], [ %y, %triple ]
  store i32 %r, ptr addrspace(1) %out
  ret void
}
