; Selector 8 spreads bit 15 of the second source.
; expect: proved
; waveproof: --mcpu gfx900 --wave 64 --live-out v2
    v_bfe_i32 v2, v1, 0, 16
; after:
    s_mov_b32 s4, 0x08080100
    v_perm_b32 v2, v0, v1, s4
