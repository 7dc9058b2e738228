; Each load that goes past the cache may see another value.
; expect: unknown
; says: before it is loaded again
; command: check --trials 256
; waveproof: --mcpu gfx900 --live-out v4
    global_load_dword v2, v[0:1], off glc
    s_waitcnt vmcnt(0)
    global_load_dword v3, v[0:1], off glc
    s_waitcnt vmcnt(0)
    v_sub_u32 v4, v2, v3
; after:
    global_load_dword v2, v[0:1], off glc
    s_waitcnt vmcnt(0)
    global_load_dword v3, v[0:1], off glc
    s_waitcnt vmcnt(0)
    v_sub_u32 v4, v3, v2
