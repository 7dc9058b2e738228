; No number of rounds covers every input, so this is never proved.
; expect: equivalent
; says: may go round more than 65 times
; waveproof: --mcpu gfx900 --live-out s1
.Lloop:
    s_cmp_eq_u32 s0, 0
    s_cbranch_scc1 .Ldone
    s_add_u32 s1, s1, 1
    s_sub_u32 s0, s0, 1
    s_branch .Lloop
.Ldone:
    s_nop 0
; after:
    s_add_u32 s1, s1, s0
