; The upper word of the constant is zero, so the zero-extended literal is the same value.
; expect: equivalent
; waveproof: --mcpu gfx1030 --wave 64 --live-out s0,s1
    s_mov_b32 s4, 0x9c000000
    s_mov_b32 s5, 0
    s_and_b64 s[0:1], s[2:3], s[4:5]
; after:
    s_and_b64 s[0:1], s[2:3], 0x9c000000
