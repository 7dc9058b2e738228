; Before gfx10 v_cmpx writes its mask to both.
; expect: proved
; waveproof: --mcpu gfx900 --wave 64 --live-out vcc,exec
    v_cmp_lt_u32 vcc, v0, v1
    s_mov_b64 exec, vcc
; after:
    v_cmpx_lt_u32 vcc, v0, v1
