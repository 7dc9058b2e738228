; A load gives the same bytes at any alignment, whether or not anything has been stored before it.
; expect: equivalent
; waveproof: --mcpu gfx900 --live-out v[2:3] --assume 'v1 < 256'
    global_load_dword v2, v[0:1], off
    global_load_ushort v3, v[0:1], off offset:5
    v_mov_b32 v4, 0
    v_mov_b32 v5, 0x200
    global_store_dword v[4:5], v4, off
    s_waitcnt vmcnt(0)
; after:
    v_mov_b32 v4, 0
    v_mov_b32 v5, 0x200
    global_store_dword v[4:5], v4, off
    global_load_dword v2, v[0:1], off
    global_load_ushort v3, v[0:1], off offset:5
    s_waitcnt vmcnt(0)
