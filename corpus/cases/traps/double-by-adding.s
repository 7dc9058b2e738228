; x * 2 and x + x round alike.
; expect: proved
; waveproof: --mcpu gfx1100 --wave 32 --live-out v0
    v_mul_f32 v0, 2.0, v1
; after:
    v_add_f32 v0, v1, v1
