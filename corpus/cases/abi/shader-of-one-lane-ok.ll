; In a group of one work-item, every value is uniform.
; expect: equivalent
; waveproof: --mcpu gfx1030
target triple = "amdgcn-amd-amdpal"
define amdgpu_cs float @larger(i32 %n, float %p, float %q) "amdgpu-flat-work-group-size"="1,1" {
entry:
  %big = icmp ugt i32 %n, 9
  br i1 %big, label %far, label %done
far:
  %d = fmul float %p, %q
  %e = fadd float %d, %p
  br label %done
done:
  %r = phi float [ %q, %entry ], [ %e, %far ]
  ret float %r
}
; after:
larger:
    v_cmp_gt_u32_e32 vcc_lo, 10, v0
    s_and_b32 s0, vcc_lo, exec_lo
    s_cbranch_scc1 .LBB0_2
    v_mul_f32_e32 v0, v1, v2
    v_add_f32_e32 v2, v0, v1
.LBB0_2:
    v_mov_b32_e32 v0, v2
