; s_xor writes SCC, s_mov does not.
; expect: different
; waveproof: --mcpu gfx900 --wave 64
    s_mov_b32 s0, 0
; after:
    s_xor_b32 s0, s0, s0
