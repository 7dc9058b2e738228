; The second copy of the body has only 24 bits of the counter.
; expect: unknown
; says: counters of this loop
; command: check --trials 256 --no-prove
; waveproof: --mcpu gfx900 --live-out s2 --assume 's0 % 2 == 0 && s0 != 0'
    s_mov_b32 s1, 0
    s_mov_b32 s2, 0
again:
    s_mul_i32 s2, s2, 3
    s_xor_b32 s2, s2, s1
    s_add_u32 s1, s1, 1
    s_cmp_lt_u32 s1, s0
    s_cbranch_scc1 again
; after:
    s_mov_b32 s1, 0
    s_mov_b32 s2, 0
again:
    s_mul_i32 s2, s2, 3
    s_xor_b32 s2, s2, s1
    s_add_u32 s3, s1, 1
    s_mul_i32 s2, s2, 3
    s_and_b32 s3, s3, 0xffffff
    s_xor_b32 s2, s2, s3
    s_add_u32 s1, s1, 2
    s_cmp_lt_u32 s1, s0
    s_cbranch_scc1 again
