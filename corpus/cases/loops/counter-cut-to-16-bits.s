; Only a trial with over 32,768 rounds shows the difference.
; expect: different
; waveproof: --mcpu gfx900 --live-out s2
    s_mov_b32 s1, 0
    s_mov_b32 s2, 0
.L:
    s_cmp_lt_u32 s1, s0
    s_cbranch_scc0 .E
    s_mov_b32 s3, s1
    s_add_u32 s2, s2, s3
    s_add_u32 s1, s1, 1
    s_branch .L
.E:
    s_nop 0
; after:
    s_mov_b32 s1, 0
    s_mov_b32 s2, 0
.L:
    s_cmp_lt_u32 s1, s0
    s_cbranch_scc0 .E
    s_sext_i32_i16 s3, s1
    s_add_u32 s2, s2, s3
    s_add_u32 s1, s1, 1
    s_branch .L
.E:
    s_nop 0
