; expect: different
; says: never reached
; waveproof: --mcpu gfx900 --live-out s0
    s_nop 0
; after:
.Lagain:
    s_cmp_eq_u32 s0, 77
    s_cbranch_scc1 .Lagain
