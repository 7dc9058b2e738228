; A bit-clearing loop counts the set bits.
; expect: equivalent
; waveproof: --mcpu gfx900 --wave 64 --live-out s1
    s_mov_b32 s1, 0
.Lloop:
    s_cmp_eq_u32 s0, 0
    s_cbranch_scc1 .Ldone
    s_add_i32 s2, s0, -1
    s_and_b32 s0, s0, s2
    s_add_i32 s1, s1, 1
    s_branch .Lloop
.Ldone:
    s_nop 0
; after:
    s_bcnt1_i32_b32 s1, s0
