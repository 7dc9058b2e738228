; expect: unknown
; says: BEFORE was still running
; waveproof: --mcpu gfx900
.Lagain:
    s_add_u32 s0, s0, 1
    s_branch .Lagain
; after:
.Lagain:
    s_branch .Lagain
