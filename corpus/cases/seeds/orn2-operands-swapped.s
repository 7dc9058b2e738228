; The second source is the inverted one.
; expect: different
; waveproof: --mcpu gfx1100 --wave 32 --live-out s0,scc
    s_xor_b32 s2, s1, -1
    s_or_b32 s0, s0, s2
; after:
    s_or_not1_b32 s0, s1, s0
