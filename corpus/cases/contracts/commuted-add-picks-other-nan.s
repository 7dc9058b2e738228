; expect: different
; says: --nan-equal
; waveproof: --mcpu gfx1100
    v_add_f32 v0, v1, v2
; after:
    v_add_f32 v0, v2, v1
