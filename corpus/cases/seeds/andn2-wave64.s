; a & ~b.
; expect: proved
; waveproof: --mcpu gfx900 --wave 64 --live-out s[0:1],scc
    s_xor_b64 s[4:5], s[2:3], -1
    s_and_b64 s[0:1], s[0:1], s[4:5]
; after:
    s_andn2_b64 s[0:1], s[0:1], s[2:3]
