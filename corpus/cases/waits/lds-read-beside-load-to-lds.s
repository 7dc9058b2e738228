; One buffer may be read while the other is filled.
; expect: equivalent
; waveproof: --mcpu gfx942
    s_mov_b32 m0, 0
    v_mov_b32 v2, 256
    global_load_lds_dword v[0:1], off
    s_waitcnt vmcnt(0)
    ds_read_b32 v2, v2
    s_waitcnt lgkmcnt(0)
; after:
    s_mov_b32 m0, 0
    v_mov_b32 v2, 256
    global_load_lds_dword v[0:1], off
    ds_read_b32 v2, v2
    s_waitcnt vmcnt(0) lgkmcnt(0)
