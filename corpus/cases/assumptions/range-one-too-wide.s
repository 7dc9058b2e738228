; expect: different
; says: 0x000003f2
; waveproof: --mcpu gfx900 --assume 'v0 >= 1000 && v0 <= 1010'
    v_min_u32 v1, 1009, v0
; after:
    v_mov_b32 v1, v0
