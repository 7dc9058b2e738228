; The index picks the first two of each four rows of B, and the sum is then the dense instruction's.
; expect: equivalent
; command: check --no-prove
; waveproof: --mcpu gfx1200 --live-out v[0:7] --assume 'exec == 0xffffffff && v20 == 0x4444'
    v_swmmac_f32_16x16x32_f16 v[0:7], v[8:11], v[12:19], v20
; after:
    v_mov_b32 v13, v14
    v_mov_b32 v14, v16
    v_mov_b32 v15, v18
    v_wmma_f32_16x16x16_f16 v[0:7], v[8:11], v[12:15], v[0:7]
