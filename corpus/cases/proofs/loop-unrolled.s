; The loop goes round at most seven times.
; expect: proved
; waveproof: --mcpu gfx900 --live-out s1
    s_and_b32 s0, s0, 7
.Lloop:
    s_cmp_eq_u32 s0, 0
    s_cbranch_scc1 .Ldone
    s_add_u32 s1, s1, 3
    s_sub_u32 s0, s0, 1
    s_branch .Lloop
.Ldone:
    s_nop 0
; after:
    s_and_b32 s0, s0, 7
    s_mul_i32 s0, s0, 3
    s_add_u32 s1, s1, s0
