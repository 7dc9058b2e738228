; In our model they part by a unit or two, which gfx950 need not do.
; expect: unknown
; says: last bits of an approximate instruction
; waveproof: --mcpu gfx950
    v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], a[0:3]
    v_mfma_f32_16x16x16f16 a[0:3], v[4:5], v[6:7], a[0:3]
; after:
    v_mfma_f32_16x16x16f16 a[0:3], v[4:5], v[6:7], a[0:3]
    v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], a[0:3]
