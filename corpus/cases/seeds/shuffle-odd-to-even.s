; The high half of one pair and the low half of the next.
; expect: proved
; waveproof: --mcpu gfx90a --wave 64
    v_mov_b32 v0, v3
    v_mov_b32 v1, v4
; after:
    v_pk_mov_b32 v[0:1], v[2:3], v[4:5] op_sel:[1,0]
