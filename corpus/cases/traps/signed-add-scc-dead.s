; The sum is the same.
; expect: proved
; waveproof: --mcpu gfx900 --wave 64 --live-out s0
    s_add_u32 s0, s1, s2
; after:
    s_add_i32 s0, s1, s2
