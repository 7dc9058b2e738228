; Lane 5 of v0 is stale when it is inactive.
; expect: different
; waveproof: --mcpu gfx900 --wave 64 --live-out s0 --assume 'exec != 0'
    v_mov_b32 v0, s1
    v_readlane_b32 s0, v0, 5
; after:
    s_mov_b32 s0, s1
