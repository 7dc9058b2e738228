; The order of operands picks only the NaN.
; expect: proved
; waveproof: --mcpu gfx900 --live-out v0 --nan-equal
    v_add_f32 v3, v0, v1
    v_mul_f32 v0, v3, v2
; after:
    v_add_f32 v3, v1, v0
    v_mul_f32 v0, v2, v3
