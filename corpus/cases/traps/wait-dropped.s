; v2 is read while its load may still be in flight.
; expect: different
; waveproof: --mcpu gfx900 --wave 64 --live-out v0
    global_load_dword v2, v[0:1], off
    s_waitcnt vmcnt(0)
    v_add_u32 v0, 1, v2
; after:
    global_load_dword v2, v[0:1], off
    v_add_u32 v0, 1, v2
