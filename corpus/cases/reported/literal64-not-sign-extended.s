; A negative 64-bit constant is folded into a 32-bit literal, which a bitwise operand extends with zeros.
; expect: different
; waveproof: --mcpu gfx1030 --wave 64 --live-out s0,s1
    s_mov_b32 s4, 0x9c000000
    s_mov_b32 s5, -1
    s_and_b64 s[0:1], s[2:3], s[4:5]
; after:
    s_and_b64 s[0:1], s[2:3], 0x9c000000
