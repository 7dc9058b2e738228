; It writes D before it has read all of A.
; expect: different
; waveproof: --mcpu gfx1200 --live-out v[0:7] --assume 'exec == 0xffffffff'
    v_mov_b32 v8, v0
    v_mov_b32 v9, v1
    v_wmma_i32_16x16x16_iu8 v[0:7], v[8:9], v[10:11], 0
; after:
    v_wmma_i32_16x16x16_iu8 v[0:7], v[0:1], v[10:11], 0
