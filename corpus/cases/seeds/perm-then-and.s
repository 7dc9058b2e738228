; Masked-off bytes become selector 0x0c.
; expect: proved
; waveproof: --mcpu gfx900 --wave 64 --live-out v2
    s_mov_b32 s4, 0x07020500
    v_perm_b32 v2, v0, v1, s4
    v_and_b32 v2, 0x00ffff00, v2
; after:
    s_mov_b32 s4, 0x0c02050c
    v_perm_b32 v2, v0, v1, s4
