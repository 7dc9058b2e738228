; s_min sets SCC to which source won.
; expect: different
; waveproof: --mcpu gfx1100 --wave 32
    s_min_u32 s0, s1, s2
    s_cmp_lg_u32 s0, 0
; after:
    s_min_u32 s0, s1, s2
