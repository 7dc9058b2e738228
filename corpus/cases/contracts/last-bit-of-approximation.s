; Hardware may well give the constant.
; expect: unknown
; says: last bits of an approximate instruction
; waveproof: --mcpu gfx1030 --active-lanes
    v_rcp_f32 v0, 0x3fc00000
; after:
    v_mov_b32 v0, 0x3f2aaaaa
