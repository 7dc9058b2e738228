; Exactly one s0 hashes to the constant, and it appears nowhere in the text: a solver finds it.
; expect: different
; waveproof: --mcpu gfx900 --wave 64 --live-out s0
    s_lshr_b32 s1, s0, 15
    s_xor_b32 s1, s1, s0
    s_mul_i32 s1, s1, 0x2c1b3c6d
    s_lshr_b32 s2, s1, 12
    s_xor_b32 s1, s1, s2
    s_cmp_eq_u32 s1, 0x5eed1234
    s_cselect_b32 s0, 1, 0
; after:
    s_mov_b32 s0, 0
