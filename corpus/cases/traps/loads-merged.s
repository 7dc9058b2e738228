; Two adjacent loads as one.
; expect: proved
; waveproof: --mcpu gfx1100 --wave 32 --live-out v[2:3]
    global_load_b32 v2, v[0:1], off
    global_load_b32 v3, v[0:1], off offset:4
    s_waitcnt vmcnt(0)
; after:
    global_load_b64 v[2:3], v[0:1], off
    s_waitcnt vmcnt(0)
