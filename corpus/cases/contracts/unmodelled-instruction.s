; expect: unknown
; says: `v_wmma_f32_16x16x16_f16` is not modelled
; waveproof: --mcpu gfx1100
    v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]
; after:
    v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]
