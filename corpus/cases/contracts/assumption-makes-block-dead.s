; expect: equivalent
; waveproof: --mcpu gfx900 --assume 's0 < 10'
    s_cmp_lt_u32 s0, 10
    s_cbranch_scc1 .Ldone
    s_mov_b32 s1, 1
.Ldone:
    s_nop 0
; after:
    s_cmp_lt_u32 s0, 10
