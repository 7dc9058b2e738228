; Differs only when lane 63 alone is active and SCC is set.
; expect: different
; waveproof: --mcpu gfx900 --wave 64 --live-out s0,scc,exec --assume 'exec != 0'
    s_mov_b32 s2, -1
    s_mov_b32 s3, 0x7fffffff
    s_cselect_b64 s[0:1], s[2:3], 0
    v_cndmask_b32_e64 v0, 7, 42, s[0:1]
    v_readfirstlane_b32 s0, v0
; after:
    s_cselect_b32 s0, 42, 7
