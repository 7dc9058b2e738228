; Rewriting x * (y + 1) as x * y + x fails for a 24-bit multiply when the increment carries out of bit 23.
; expect: different
; waveproof: --mcpu gfx803 --wave 64 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_and_b32_e32 v0, 0xfff, v0
    v_add_u32_e32 v1, vcc, 1, v1
    v_mul_u32_u24_e32 v0, v0, v1
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_and_b32_e32 v0, 0xfff, v0
    v_mad_u32_u24 v0, v0, v1, v0
    s_setpc_b64 s[30:31]
