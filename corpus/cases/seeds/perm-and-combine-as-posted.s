; The selector that the posted and-combine computes: its zero-byte loop only works for byte 0.
; expect: different
; waveproof: --mcpu gfx900 --wave 64 --live-out v2
    v_and_b32 v2, 0xff00, v0
    v_or_b32 v3, 0xff00ff00, v1
    v_and_b32 v2, v2, v3
; after:
    s_mov_b32 s4, 0x00000400
    v_perm_b32 v2, v0, v1, s4
