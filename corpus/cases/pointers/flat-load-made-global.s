; A flat pointer may reach LDS or scratch, and a global load does not.
; expect: different
; waveproof: --mcpu gfx900 --live-out v0
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    flat_load_dword v0, v[0:1]
    s_waitcnt vmcnt(0) lgkmcnt(0)
    s_setpc_b64 s[30:31]
; after:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_dword v0, v[0:1], off
    s_waitcnt vmcnt(0) lgkmcnt(0)
    s_setpc_b64 s[30:31]
