; Lanes whose pointers overlap would see the difference, but that is a data race.
; expect: equivalent
; waveproof: --mcpu gfx1100 --dead v0-v31
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_b32 v2, v[0:1], off
    s_waitcnt vmcnt(0)
    v_not_b32 v2, v2
    global_store_b32 v[0:1], v2, off
    global_load_b32 v3, v[0:1], off offset:4
    s_waitcnt vmcnt(0)
    v_not_b32 v3, v3
    global_store_b32 v[0:1], v3, off offset:4
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_b64 v[2:3], v[0:1], off
    s_waitcnt vmcnt(0)
    v_not_b32 v2, v2
    v_not_b32 v3, v3
    global_store_b64 v[0:1], v[2:3], off
    s_setpc_b64 s[30:31]
