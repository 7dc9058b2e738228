; An fneg of a vector select is pushed into it, and is lost from some elements if the select has another use.
; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030 < %s | FileCheck %s

define <4 x float> @f(<4 x i32> %x, <4 x float> %y) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    v_add_nc_u32_e32 v8, 1.0, v2
; CHECK-NEXT:    v_cmp_gt_u32_e32 vcc_lo, 0x1388, v2
; CHECK-NEXT:    v_add_nc_u32_e32 v9, 1.0, v3
; CHECK-NEXT:    v_add_nc_u32_e32 v11, 1.0, v1
; CHECK-NEXT:    v_add_nc_u32_e32 v10, 1.0, v0
; CHECK-NEXT:    v_cmp_gt_u32_e64 s4, 0x1388, v0
; CHECK-NEXT:    v_cndmask_b32_e32 v8, 0, v8, vcc_lo
; CHECK-NEXT:    v_cmp_gt_u32_e32 vcc_lo, 0x1388, v3
; CHECK-NEXT:    v_cndmask_b32_e32 v9, 0, v9, vcc_lo
; CHECK-NEXT:    v_cmp_gt_u32_e32 vcc_lo, 0x1388, v1
; CHECK-NEXT:    v_cndmask_b32_e32 v11, 0, v11, vcc_lo
; CHECK-NEXT:    v_cmp_gt_u32_e32 vcc_lo, 0x3e9, v3
; CHECK-NEXT:    v_cndmask_b32_e64 v3, 0, v10, s4
; CHECK-NEXT:    v_cmp_gt_u32_e64 s4, 0x3e9, v1
; CHECK-NEXT:    v_cndmask_b32_e32 v10, 0x40400000, v9, vcc_lo
; CHECK-NEXT:    v_cndmask_b32_e64 v9, 0xc0400000, -v9, vcc_lo
; CHECK-NEXT:    v_cmp_gt_u32_e32 vcc_lo, 0x3e9, v2
; CHECK-NEXT:    v_cndmask_b32_e64 v1, 0x40400000, v11, s4
; CHECK-NEXT:    v_fmac_f32_e32 v9, 2.0, v7
; CHECK-NEXT:    v_cndmask_b32_e32 v2, 0x40400000, v8, vcc_lo
; CHECK-NEXT:    v_cmp_gt_u32_e32 vcc_lo, 0x3e9, v0
; CHECK-NEXT:    v_fma_f32 v5, 2.0, v5, v1
; CHECK-NEXT:    v_add_f32_e32 v1, 4.0, v1
; CHECK-NEXT:    v_cndmask_b32_e32 v0, 0x40400000, v3, vcc_lo
; CHECK-NEXT:    v_fma_f32 v3, 2.0, v6, v2
; CHECK-NEXT:    v_add_f32_e32 v2, 4.0, v2
; CHECK-NEXT:    v_sub_f32_e32 v6, 4.0, v10
; CHECK-NEXT:    v_sub_f32_e32 v1, v1, v5
; CHECK-NEXT:    v_fma_f32 v4, 2.0, v4, v0
; CHECK-NEXT:    v_add_f32_e32 v0, 4.0, v0
; CHECK-NEXT:    v_sub_f32_e32 v2, v2, v3
; CHECK-NEXT:    v_sub_f32_e32 v3, v6, v9
; CHECK-NEXT:    v_sub_f32_e32 v0, v0, v4
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %small = icmp ult <4 x i32> %x, splat (i32 5000)
  %moved = add <4 x i32> %x, splat (i32 1065353216)
  %inner = select <4 x i1> %small, <4 x i32> %moved, <4 x i32> zeroinitializer
  %large = icmp ugt <4 x i32> %x, splat (i32 1000)
  %bits = select <4 x i1> %large, <4 x i32> splat (i32 1077936128), <4 x i32> %inner
  %q = bitcast <4 x i32> %bits to <4 x float>
  %n = fneg <4 x float> %q
  %a = call <4 x float> @llvm.fma.v4f32(<4 x float> %y, <4 x float> splat (float 2.0), <4 x float> %n)
  %b = fsub <4 x float> splat (float 4.0), %q
  %r = fsub <4 x float> %b, %a
  ret <4 x float> %r
}
