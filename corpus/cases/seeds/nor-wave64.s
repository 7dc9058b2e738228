; Same mask and same SCC.
; expect: proved
; waveproof: --mcpu gfx1200 --wave 64 --live-out s[0:1],scc
    s_or_b64 s[4:5], s[0:1], s[2:3]
    s_xor_b64 s[0:1], s[4:5], -1
; after:
    s_nor_b64 s[0:1], s[0:1], s[2:3]
