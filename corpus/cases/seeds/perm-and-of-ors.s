; Each byte comes from the side that does not force it to 0xff.
; expect: proved
; waveproof: --mcpu gfx900 --wave 64 --live-out v2
    v_or_b32 v2, 0xff00ff00, v0
    v_or_b32 v3, 0x00ff00ff, v1
    v_and_b32 v2, v2, v3
; after:
    s_mov_b32 s4, 0x03060104
    v_perm_b32 v2, v0, v1, s4
