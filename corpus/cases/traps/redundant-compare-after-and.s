; s_and already sets SCC to result != 0.
; expect: proved
; waveproof: --mcpu gfx1100 --wave 32
    s_and_b32 s0, s1, s2
    s_cmp_lg_u32 s0, 0
; after:
    s_and_b32 s0, s1, s2
