; A zero byte on either side gives selector 0x0c.
; expect: proved
; waveproof: --mcpu gfx900 --wave 64 --live-out v2
    v_and_b32 v2, 0xff00, v0
    v_or_b32 v3, 0xff00ff00, v1
    v_and_b32 v2, v2, v3
; after:
    s_mov_b32 s4, 0x0c0c050c
    v_perm_b32 v2, v0, v1, s4
