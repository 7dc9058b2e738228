; The mask <3,2,7,6> as two packed moves.
; expect: proved
; waveproof: --mcpu gfx90a --wave 64
    v_mov_b32 v8, v3
    v_mov_b32 v9, v2
    v_mov_b32 v10, v7
    v_mov_b32 v11, v6
; after:
    v_pk_mov_b32 v[8:9], v[2:3], v[2:3] op_sel:[1,0]
    v_pk_mov_b32 v[10:11], v[6:7], v[6:7] op_sel:[1,0]
