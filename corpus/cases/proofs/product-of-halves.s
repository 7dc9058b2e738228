; A 64-bit product from 32-bit halves, as separate multiplies and as a chain of multiply-adds.
; expect: proved
; waveproof: --mcpu gfx900 --live-out v[4:5]
    v_mul_lo_u32 v6, v1, v2
    v_mul_lo_u32 v7, v0, v3
    v_mul_hi_u32 v8, v0, v2
    v_mul_lo_u32 v4, v0, v2
    v_add3_u32 v5, v8, v7, v6
; after:
    v_mad_u64_u32 v[4:5], s[0:1], v2, v0, 0
    v_mov_b32 v6, v5
    v_mov_b32 v7, 0
    v_mad_u64_u32 v[6:7], s[0:1], v2, v1, v[6:7]
    v_mad_u64_u32 v[6:7], s[0:1], v3, v0, v[6:7]
    v_mov_b32 v5, v6
