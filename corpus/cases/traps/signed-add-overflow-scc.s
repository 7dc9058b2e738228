; SCC is the carry for u32 and the overflow for i32.
; expect: different
; waveproof: --mcpu gfx900 --wave 64
    s_add_u32 s0, s1, s2
; after:
    s_add_i32 s0, s1, s2
