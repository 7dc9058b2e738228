; X == exec holds the first active lane by definition.
; expect: proved
; waveproof: --mcpu gfx900 --wave 64 --live-out s0,scc,exec --assume 'exec != 0'
    s_cselect_b64 s[0:1], exec, 0
    v_cndmask_b32_e64 v0, 7, 42, s[0:1]
    v_readfirstlane_b32 s0, v0
; after:
    s_cselect_b32 s0, 42, 7
