; Both factors fit in 24 bits.
; expect: proved
; waveproof: --mcpu gfx900 --wave 64 --live-out v0
    v_and_b32 v2, 0xffffff, v0
    v_and_b32 v3, 0xffffff, v1
    v_mul_lo_u32 v0, v2, v3
; after:
    v_mul_u32_u24 v0, v0, v1
