; One path runs off the end, so s4 is no temporary.
; expect: different
; waveproof: --mcpu gfx900
    s_cbranch_scc1 .Lgo_on
    s_setpc_b64 s[30:31]
.Lgo_on:
    s_mov_b32 s4, s5
; after:
    s_cbranch_scc1 .Lgo_on
    s_setpc_b64 s[30:31]
.Lgo_on:
    s_mov_b32 s4, s6
