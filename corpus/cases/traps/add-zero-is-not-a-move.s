; -0.0 + 0.0 is +0.0.
; expect: different
; waveproof: --mcpu gfx1100 --wave 32 --live-out v0
    v_add_f32 v0, 0, v1
; after:
    v_mov_b32 v0, v1
