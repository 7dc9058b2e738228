; Same mask and same SCC.
; expect: proved
; waveproof: --mcpu gfx1100 --wave 32 --live-out s0,scc
    s_or_b32 s2, s0, s1
    s_xor_b32 s0, s2, -1
; after:
    s_nor_b32 s0, s0, s1
