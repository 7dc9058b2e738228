; xor with exec leaves the bits of inactive lanes uninverted.
; expect: different
; waveproof: --mcpu gfx1100 --wave 32 --live-out s0
    s_or_b32 s2, s0, s1
    s_xor_b32 s0, s2, exec_lo
; after:
    s_nor_b32 s0, s0, s1
