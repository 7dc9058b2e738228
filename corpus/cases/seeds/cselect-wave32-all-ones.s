; The wave32 form of the safe case.
; expect: proved
; waveproof: --mcpu gfx1100 --wave 32 --live-out s0,scc,exec --assume 'exec != 0'
    s_cselect_b32 s0, -1, 0
    v_cndmask_b32_e64 v0, 7, 42, s0
    v_readfirstlane_b32 s0, v0
; after:
    s_cselect_b32 s0, 42, 7
