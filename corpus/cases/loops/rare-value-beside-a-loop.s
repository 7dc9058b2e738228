; A loop that stops a proof does not stop the search for a difference.
; expect: different
; waveproof: --mcpu gfx900 --live-out s0,s2
    s_mul_i32 s3, s0, 0x9e3779b1
    s_cmp_eq_u32 s3, 0x12345678
    s_cselect_b32 s0, 1, 0
.L:
    s_add_i32 s2, s2, s1
    s_add_i32 s1, s1, -1
    s_cmp_gt_i32 s1, 0
    s_cbranch_scc1 .L
; after:
    s_mov_b32 s0, 0
.L:
    s_add_i32 s2, s2, s1
    s_add_i32 s1, s1, -1
    s_cmp_gt_i32 s1, 0
    s_cbranch_scc1 .L
