; Known bits must follow the selected byte; taken from the same position they call this result zero.
; expect: different
; waveproof: --mcpu gfx900 --wave 64 --live-out v2
    v_and_b32 v1, 0xff, v1
    s_mov_b32 s4, 0x0c0c000c
    v_perm_b32 v2, v0, v1, s4
; after:
    v_mov_b32 v2, 0
