; That gives the transpose.
; expect: different
; waveproof: --mcpu gfx950
    v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], 0
; after:
    v_mfma_f32_16x16x16_f16 a[0:3], v[2:3], v[0:1], 0
