; Before gfx9 these keep denormals in every MODE, and omod applies all the same.
; expect: equivalent
; waveproof: --mcpu gfx600 --mode 0x1c0
    v_med3_f32 v0, 1.0, 1.0, 1.0 mul:2
    v_min_f32_e64 v1, 1.0, 1.0 mul:4
; after:
    v_mov_b32 v0, 2.0
    v_mov_b32 v1, 4.0
