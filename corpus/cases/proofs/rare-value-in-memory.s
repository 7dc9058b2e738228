; The difference needs one loaded word in 2^32.
; expect: different
; waveproof: --mcpu gfx1100 --live-out v2
    global_load_b32 v2, v[0:1], off
    s_waitcnt vmcnt(0)
    v_mul_lo_u32 v2, 0x9e3779b1, v2
; after:
    global_load_b32 v2, v[0:1], off
    s_waitcnt vmcnt(0)
    v_mul_lo_u32 v2, 0x9e3779b1, v2
    v_cmp_ne_u32 vcc_lo, 0x12345678, v2
    v_cndmask_b32 v2, 0, v2, vcc_lo
