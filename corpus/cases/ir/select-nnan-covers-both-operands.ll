; LLVM takes nnan to cover the operand that is not chosen, so this is no difference.
; expect: unknown
; command: check --trials 2048
; waveproof: --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"
define double @smaller(double %p, double %q) {
  %keep = fcmp ult double %p, %q
  %r = select nnan nsz i1 %keep, double %p, double %q
  ret double %r
}
; after:
smaller:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_min_f64 v[0:1], v[0:1], v[2:3]
    s_setpc_b64 s[30:31]
