; expect: equivalent
; waveproof: --mcpu gfx1100 --live-out v0 --active-lanes
    s_or_saveexec_b32 s0, -1
    v_mov_b32 v0, 5
    s_mov_b32 exec_lo, s0
; after:
    v_mov_b32 v0, 5
