; It would not run in line.
; expect: error
; says: must stay in one section
; waveproof: --mcpu gfx900
    s_nop 0
    s_not_b32 s0, s0
; after:
    s_nop 0
.section .text.cold
    s_not_b32 s0, s0
