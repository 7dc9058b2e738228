; expect: different
; says: barrier
; waveproof: --mcpu gfx900
    s_barrier
; after:
    s_nop 0
