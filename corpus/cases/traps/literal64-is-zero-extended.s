; A 32-bit literal is zero-extended for a b64 operand.
; expect: different
; waveproof: --mcpu gfx900 --wave 64 --live-out s[0:1]
    s_mov_b32 s0, 0x80000000
    s_mov_b32 s1, -1
; after:
    s_mov_b64 s[0:1], 0x80000000
