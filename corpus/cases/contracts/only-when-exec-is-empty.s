; expect: different
; says: only when exec == 0; with --assume 'exec != 0'
; waveproof: --mcpu gfx1100 --live-out s0
    v_mov_b32 v0, s1
    v_readfirstlane_b32 s0, v0
; after:
    s_mov_b32 s0, s1
