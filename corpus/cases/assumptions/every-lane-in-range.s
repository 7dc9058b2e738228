; expect: equivalent
; waveproof: --mcpu gfx900 --assume 'v0 >= 1000 && v0 < 1010'
    v_min_u32 v1, 1009, v0
    v_max_u32 v1, 1000, v1
; after:
    v_mov_b32 v1, v0
