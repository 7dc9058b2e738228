; A multiply and an add round twice.
; expect: different
; waveproof: --mcpu gfx1100 --wave 32 --live-out v0
    v_mul_f32 v3, v0, v1
    v_add_f32 v0, v3, v2
; after:
    v_fma_f32 v0, v0, v1, v2
