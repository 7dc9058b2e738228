; The legacy multiply returns +0.0 for a zero operand, and the ordinary multiply that replaces it returns a signed
; zero.
; expect: different
; waveproof: --mcpu gfx900 --wave 64 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mul_legacy_f32_e32 v0, 0xc0c00000, v0
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mul_f32_e32 v0, 0xc0c00000, v0
    s_setpc_b64 s[30:31]
