; Another wave may store between the two loads.
; expect: unknown
; says: across a barrier
; command: check --trials 1024
; waveproof: --mcpu gfx900
    global_load_dword v2, v[0:1], off
    s_waitcnt vmcnt(0)
    s_barrier
    global_load_dword v3, v[0:1], off
    s_waitcnt vmcnt(0)
; after:
    global_load_dword v2, v[0:1], off
    s_waitcnt vmcnt(0)
    s_barrier
    v_mov_b32 v3, v2
    s_waitcnt vmcnt(0)
