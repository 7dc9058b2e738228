; On gfx11.0 the result of a 64-bit multiply-add may not overlap a source.
; expect: different
; waveproof: --mcpu gfx1100 --live-out v[0:1]
    v_mad_u64_u32 v[2:3], null, v0, v1, 0
    v_mov_b32 v0, v2
    v_mov_b32 v1, v3
; after:
    v_mad_u64_u32 v[0:1], null, v0, v1, 0
