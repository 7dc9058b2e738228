; fdiv is correctly rounded, and v_rcp_f64 is not.
; expect: unknown
; says: more accurate
; command: check --trials 2048 --no-prove
; waveproof: --mcpu gfx900
define double @f(double %x) {
  %r = fdiv double 1.0, %x
  ret double %r
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_rcp_f64 v[0:1], v[0:1]
    s_setpc_b64 s[30:31]
