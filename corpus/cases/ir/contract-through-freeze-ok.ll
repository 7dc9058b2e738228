; A freeze between a product and its sum does not stop their fusion.
; expect: equivalent
; waveproof: --mcpu gfx1030
target triple = "amdgcn-amd-amdhsa"
define double @line(double %slope, double %t, double %start) {
  %rise = fmul contract double %slope, %t
  %held = freeze double %rise
  %r = fadd contract double %start, %held
  ret double %r
}
; after:
line:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_fma_f64 v[0:1], v[0:1], v[2:3], v[4:5]
    s_setpc_b64 s[30:31]
