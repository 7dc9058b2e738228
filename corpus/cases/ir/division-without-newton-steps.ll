; llc's division is right only if its Newton steps mend v_rcp_f64.
; expect: unknown
; says: more accurate
; command: check --trials 2048 --no-prove
; waveproof: --mcpu gfx1030
define double @f(double %x, double %y) {
  %r = fdiv double %x, %y
  ret double %r
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_div_scale_f64 v[4:5], null, v[2:3], v[2:3], v[0:1]
    v_div_scale_f64 v[10:11], vcc_lo, v[0:1], v[2:3], v[0:1]
    v_rcp_f64_e32 v[6:7], v[4:5]
    v_mul_f64 v[8:9], v[10:11], v[6:7]
    v_fma_f64 v[4:5], -v[4:5], v[8:9], v[10:11]
    v_div_fmas_f64 v[4:5], v[4:5], v[6:7], v[8:9]
    v_div_fixup_f64 v[0:1], v[4:5], v[2:3], v[0:1]
    s_setpc_b64 s[30:31]
