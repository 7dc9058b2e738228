; From gfx10 v_cmpx writes exec only.
; expect: different
; waveproof: --mcpu gfx1030 --wave 32 --live-out vcc_lo,exec
    v_cmp_lt_u32 vcc_lo, v0, v1
    s_mov_b32 exec_lo, vcc_lo
; after:
    v_cmpx_lt_u32 v0, v1
