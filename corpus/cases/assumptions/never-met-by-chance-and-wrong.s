; No random input meets this, so the solver finds the counterexample.
; expect: different
; waveproof: --mcpu gfx900 --live-out s0 --assume 's1 * 77 + (s1 >> 9) == 0x12345678'
    s_mul_i32 s0, s1, 77
    s_lshr_b32 s2, s1, 9
    s_add_u32 s0, s0, s2
; after:
    s_mov_b32 s0, 0x12345679
