; Nothing lets another wave in between plain loads.
; expect: proved
; command: check
; waveproof: --mcpu gfx900 --live-out v4
    global_load_dword v2, v[0:1], off
    s_waitcnt vmcnt(0)
    global_load_dword v3, v[0:1], off
    s_waitcnt vmcnt(0)
    v_sub_u32 v4, v2, v3
; after:
    global_load_dword v2, v[0:1], off
    s_waitcnt vmcnt(0)
    global_load_dword v3, v[0:1], off
    s_waitcnt vmcnt(0)
    v_sub_u32 v4, v3, v2
