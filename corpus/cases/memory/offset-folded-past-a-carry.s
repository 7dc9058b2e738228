; A 32-bit vector offset wraps before it is added to the base; the immediate does not.
; expect: different
; waveproof: --mcpu gfx1100 --live-out v1
    v_add_nc_u32 v0, 16, v0
    global_load_b32 v1, v0, s[0:1]
    s_waitcnt vmcnt(0)
; after:
    global_load_b32 v1, v0, s[0:1] offset:16
    s_waitcnt vmcnt(0)
