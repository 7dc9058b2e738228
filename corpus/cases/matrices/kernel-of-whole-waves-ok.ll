; The operands are set up under exec, and the product reads every lane.
; expect: proved
; command: lit --timeout 60
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 < %s | FileCheck %s
define amdgpu_kernel void @k(ptr addrspace(1) %out, float %a, float %b) {
; CHECK-LABEL: k:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_load_dwordx4 s[0:3], s[4:5], 0x0
; CHECK-NEXT:    v_and_b32_e32 v0, 0x3ff, v0
; CHECK-NEXT:    v_lshlrev_b32_e32 v0, 4, v0
; CHECK-NEXT:    s_waitcnt lgkmcnt(0)
; CHECK-NEXT:    v_mov_b32_e32 v1, s2
; CHECK-NEXT:    v_mov_b32_e32 v2, s3
; CHECK-NEXT:    s_nop 1
; CHECK-NEXT:    v_mfma_f32_4x4x1_16b_f32 a[0:3], v1, v2, 0
; CHECK-NEXT:    s_nop 3
; CHECK-NEXT:    global_store_dwordx4 v0, a[0:3], s[0:1]
; CHECK-NEXT:    s_endpgm
  %d = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %a, float %b, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <4 x float>, ptr addrspace(1) %out, i32 %id
  store <4 x float> %d, ptr addrspace(1) %at
  ret void
}
