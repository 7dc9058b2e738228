; On gfx10 it keeps the high half.
; expect: different
; waveproof: --mcpu gfx1030 --wave 32 --live-out v0
    v_add_nc_u16 v0, v1, v2
    v_and_b32 v0, 0xffff, v0
; after:
    v_add_nc_u16 v0, v1, v2
