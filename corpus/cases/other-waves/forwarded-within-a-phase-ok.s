; No barrier lies between the store and the load that it is forwarded to.
; expect: equivalent
; command: check --trials 256
; waveproof: --mcpu gfx900 --live-out v3 --assume 'exec == 1'
    s_barrier
    global_store_dword v[0:1], v2, off
    global_load_dword v3, v[0:1], off
    s_waitcnt vmcnt(0)
; after:
    s_barrier
    global_store_dword v[0:1], v2, off
    v_mov_b32 v3, v2
    s_waitcnt vmcnt(0)
