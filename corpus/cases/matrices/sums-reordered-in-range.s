; They part by a unit on most inputs, which gfx950 need not do. A small sum that a large one swallows is beyond doubt.
; expect: different
; waveproof: --mcpu gfx950
    v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], a[0:3]
    v_mfma_f32_16x16x16f16 a[0:3], v[4:5], v[6:7], a[0:3]
; after:
    v_mfma_f32_16x16x16f16 a[0:3], v[4:5], v[6:7], a[0:3]
    v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], a[0:3]
