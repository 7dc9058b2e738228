; Another wave may overwrite the word.
; expect: unknown
; says: across a barrier
; command: check --trials 1024
; waveproof: --mcpu gfx900 --assume 'exec == 1'
    global_store_dword v[0:1], v2, off
    s_waitcnt vmcnt(0)
    s_barrier
    global_load_dword v3, v[0:1], off
    s_waitcnt vmcnt(0)
; after:
    global_store_dword v[0:1], v2, off
    s_waitcnt vmcnt(0)
    s_barrier
    v_mov_b32 v3, v2
