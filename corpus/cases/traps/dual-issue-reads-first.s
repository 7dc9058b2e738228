; Both halves of a VOPD read before either writes.
; expect: different
; waveproof: --mcpu gfx1100 --wave 32
    v_mov_b32 v0, v1
    v_mov_b32 v1, v0
; after:
    v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v0
