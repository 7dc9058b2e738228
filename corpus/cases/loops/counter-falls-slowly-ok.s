; A loop may take more rounds, as long as it ends.
; expect: equivalent
; waveproof: --mcpu gfx900 --live-out s0
    s_and_b32 s0, s0, 15
.Lagain:
    s_cmp_eq_u32 s0, 0
    s_cbranch_scc1 .Ldone
    s_lshr_b32 s0, s0, 1
    s_branch .Lagain
.Ldone:
    s_nop 0
; after:
    s_and_b32 s0, s0, 15
.Lagain:
    s_cmp_eq_u32 s0, 0
    s_cbranch_scc1 .Ldone
    s_sub_u32 s0, s0, 1
    s_branch .Lagain
.Ldone:
    s_nop 0
