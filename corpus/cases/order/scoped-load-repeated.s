; Another wave may store between the two loads.
; expect: unknown
; says: repeats an access
; command: check --trials 256
; waveproof: --mcpu gfx942
    global_load_dword v2, v[0:1], off sc1
    s_waitcnt vmcnt(0)
    v_mov_b32 v3, v2
; after:
    global_load_dword v2, v[0:1], off sc1
    global_load_dword v3, v[0:1], off sc1
    s_waitcnt vmcnt(0)
