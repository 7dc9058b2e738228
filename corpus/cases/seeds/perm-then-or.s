; Bytes forced to 0xff become selector 0xff.
; expect: proved
; waveproof: --mcpu gfx900 --wave 64 --live-out v2
    s_mov_b32 s4, 0x07020500
    v_perm_b32 v2, v0, v1, s4
    v_or_b32 v2, 0xff0000ff, v2
; after:
    s_mov_b32 s4, 0xff0205ff
    v_perm_b32 v2, v0, v1, s4
