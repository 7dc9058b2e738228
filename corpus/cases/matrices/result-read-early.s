; expect: different
; says: MFMA result
; waveproof: --mcpu gfx942
    v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], 0
    s_nop 6
    v_mov_b32 v8, v4
; after:
    v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], 0
    s_nop 5
    v_mov_b32 v8, v4
