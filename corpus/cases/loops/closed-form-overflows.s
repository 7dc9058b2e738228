; The product loses its 33rd bit, from 2^24 rounds on.
; expect: unknown
; says: counters of this loop
; waveproof: --mcpu gfx900 --live-out s8
    s_mov_b32 s4, 0
    s_mov_b32 s8, 0
.Lloop:
    s_add_u32 s8, s8, s4
    s_add_u32 s4, s4, 1
    s_cmp_lt_u32 s4, s2
    s_cbranch_scc1 .Lloop
; after:
    s_max_u32 s2, s2, 1
    s_sub_u32 s3, s2, 1
    s_mul_i32 s8, s2, s3
    s_mul_hi_u32 s9, s2, s3
    s_cmp_lt_u32 s2, 0x1000000
    s_cselect_b32 s9, s9, 0
    s_lshr_b64 s[8:9], s[8:9], 1
