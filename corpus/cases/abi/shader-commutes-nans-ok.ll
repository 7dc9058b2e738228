; With IEEE off the first NaN comes through as it is, and the IR does not say which is first.
; expect: proved
; waveproof: --mcpu gfx1100
define amdgpu_ps float @f(float %x, float %y) {
  %r = fadd float %x, %y
  ret float %r
}
; after:
f:
    v_add_f32 v0, v1, v0
