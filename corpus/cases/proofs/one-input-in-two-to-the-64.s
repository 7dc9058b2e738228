; No test finds the one pair of inputs with this sum and this multiple.
; expect: different
; waveproof: --mcpu gfx900 --live-out s0
    s_mov_b32 s0, 0
; after:
    s_mul_i32 s2, s0, 0x9e3779b1
    s_add_u32 s3, s0, s1
    s_xor_b32 s2, s2, 0x12345678
    s_xor_b32 s3, s3, 0x0badcafe
    s_or_b32 s0, s2, s3
    s_cselect_b32 s0, 0, 1
