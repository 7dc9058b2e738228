; One path runs off the end, so this is no kernel.
; expect: different
; waveproof: --mcpu gfx900
    v_mov_b32 v0, 1
    s_cbranch_scc1 .Lgo_on
    s_endpgm
.Lgo_on:
    s_nop 0
; after:
    v_mov_b32 v0, 2
    s_cbranch_scc1 .Lgo_on
    s_endpgm
.Lgo_on:
    s_nop 0
