; Registers that were asked for are compared, though the wave ends.
; expect: different
; waveproof: --mcpu gfx900 --live-out v0
    v_mov_b32 v0, 1
    s_endpgm
; after:
    v_mov_b32 v0, 2
    s_endpgm
