; This form has one block, and no lane groups that AMD speaks of.
; expect: unknown
; says: AMD does not say
; waveproof: --mcpu gfx942
    v_mfma_i32_16x16x32_i8 a[0:3], v[0:1], v[2:3], a[0:3] blgp:1
; after:
    v_mfma_i32_16x16x32_i8 a[0:3], v[0:1], v[2:3], a[0:3] blgp:2
