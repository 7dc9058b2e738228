; expect: proved
; waveproof: --mcpu gfx942 --live-out a[0:3]
    v_lshlrev_b32 v0, 1, v4
    s_nop 1
    v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]
; after:
    v_add_u32 v0, v4, v4
    s_nop 1
    v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]
