; The padding is on the path.
; expect: unknown
; says: .balignl
; command: check --trials 1024
; waveproof: --mcpu gfx900
    s_nop 0
    .p2alignl 8, 0xbf800000
    s_not_b32 s0, s0
; after:
    s_nop 0
    .p2alignl 8, 0xbf810000
    s_not_b32 s0, s0
