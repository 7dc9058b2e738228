; A sum and its formula differ after any leap, which whole runs show to mean nothing.
; expect: equivalent
; command: check --trials 256 --no-prove
; waveproof: --mcpu gfx900 --live-out s2 --assume 's0 != 0'
    s_mov_b32 s1, 0
    s_mov_b32 s2, 0
again:
    s_add_u32 s2, s2, s1
    s_add_u32 s1, s1, 1
    s_cmp_lt_u32 s1, s0
    s_cbranch_scc1 again
; after:
    s_sub_u32 s1, s0, 1
    s_mul_i32 s2, s0, s1
    s_mul_hi_u32 s3, s0, s1
    s_lshr_b64 s[2:3], s[2:3], 1
