; A move leaves out the inactive lanes, and the product reads them.
; expect: different
; waveproof: --mcpu gfx1200 --live-out v[0:7] --active-lanes
    v_wmma_i32_16x16x16_iu4 v[0:7], v8, v9, v[0:7]
; after:
    v_mov_b32 v10, v8
    v_wmma_i32_16x16x16_iu4 v[0:7], v10, v9, v[0:7]
