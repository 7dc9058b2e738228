; The inline constant 1.0 is 0x3f800000 in a 32-bit integer operation.
; expect: proved
; waveproof: --mcpu gfx900 --wave 64
    v_xor_b32 v0, 0x3f800001, v1
    v_xor_b32 v0, 1, v0
; after:
    v_xor_b32 v0, 1.0, v1
