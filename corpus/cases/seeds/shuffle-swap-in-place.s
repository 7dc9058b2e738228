; Both sources are read before either half is written.
; expect: proved
; waveproof: --mcpu gfx942 --wave 64 --live-out v[0:1]
    v_mov_b32 v2, v0
    v_mov_b32 v0, v1
    v_mov_b32 v1, v2
; after:
    v_pk_mov_b32 v[0:1], v[0:1], v[0:1] op_sel:[1,0]
