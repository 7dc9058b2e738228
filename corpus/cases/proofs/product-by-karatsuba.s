; The cross terms of a 64-bit product are (a0 + a1)(b0 + b1) - a0 b0 - a1 b1.
; expect: proved
; waveproof: --mcpu gfx900 --live-out s[4:5]
    s_mul_i32 s4, s0, s2
    s_mul_hi_u32 s5, s0, s2
    s_mul_i32 s6, s0, s3
    s_mul_i32 s7, s1, s2
    s_add_u32 s5, s5, s6
    s_add_u32 s5, s5, s7
; after:
    s_add_u32 s6, s0, s1
    s_add_u32 s7, s2, s3
    s_mul_i32 s6, s6, s7
    s_mul_i32 s4, s0, s2
    s_mul_i32 s7, s1, s3
    s_sub_u32 s6, s6, s4
    s_sub_u32 s6, s6, s7
    s_mul_hi_u32 s5, s2, s0
    s_add_u32 s5, s5, s6
