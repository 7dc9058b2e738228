; A clamped max of x and |x| is taken for a plain clamp of x, and the absolute value disappears.
; expect: different
; waveproof: --mcpu gfx1030 --wave 32 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_add_f32_e64 v0, v0, v1
    v_max_f32_e64 v0, v0, |v0|
    s_mov_b32 s4, 0
    v_max_f32_e64 v0, v0, s4
    s_mov_b32 s4, 1.0
    v_min_f32_e64 v0, v0, s4
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_add_f32_e64 v0, v0, v1 clamp
    s_setpc_b64 s[30:31]
