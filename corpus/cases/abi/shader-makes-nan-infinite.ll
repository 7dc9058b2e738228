; A signalling NaN may stay or be quieted, but it has to be a NaN.
; expect: unknown
; says: no infinity
; waveproof: --mcpu gfx1100
define amdgpu_ps float @f(float %x, float %y) {
  %r = fadd float %x, %y
  ret float %r
}
; after:
f:
    v_add_f32 v0, v0, v1
    v_cmp_class_f32 vcc_lo, v0, 1
    v_cndmask_b32 v0, v0, 0x7f800000, vcc_lo
