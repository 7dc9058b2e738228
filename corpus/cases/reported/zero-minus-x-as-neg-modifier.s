; Subtraction from +0.0 becomes a negate modifier, which gives -0.0 instead of +0.0 for an input of +0.0.
; expect: different
; waveproof: --mcpu gfx803 --wave 64 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_sub_f32_e32 v0, 0, v0
    v_mul_f32_e32 v0, v0, v1
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mul_f32_e64 v0, -v0, v1
    s_setpc_b64 s[30:31]
