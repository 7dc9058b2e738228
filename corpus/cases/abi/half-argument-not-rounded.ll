; Before gfx8, a caller passes a half as an f32 that it has not rounded.
; expect: different
; waveproof: --mcpu gfx700
define half @f(half %a, half %b) {
  %r = fadd half %a, %b
  ret half %r
}
; after:
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_add_f32 v0, v0, v1
    s_setpc_b64 s[30:31]
