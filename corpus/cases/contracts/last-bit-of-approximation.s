; Hardware may well give the constant.
; expect: different
; says: last bit of an approximate instruction
; waveproof: --mcpu gfx1100 --active-lanes
    v_rcp_f32 v0, 0x3fc00000
; after:
    v_mov_b32 v0, 0x3f2aaaaa
