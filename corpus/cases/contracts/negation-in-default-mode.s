; expect: equivalent
; waveproof: --mcpu gfx1100 --nan-equal --live-out v0
    v_mul_f32 v3, v1, v2
    v_xor_b32 v0, 0x80000000, v3
; after:
    v_mul_f32 v0, -v1, v2
