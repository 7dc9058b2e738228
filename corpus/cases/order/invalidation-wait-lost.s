; The group's other waves may count on this wave's invalidation.
; expect: unknown
; says: the global_inv at
; command: check --trials 256
; waveproof: --mcpu gfx1200
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_wait_storecnt 0
    global_load_b32 v0, v[0:1], off scope:SCOPE_DEV
    s_wait_loadcnt 0
    global_inv scope:SCOPE_DEV
    s_wait_loadcnt 0
    s_barrier_signal -1
    s_barrier_wait -1
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_wait_storecnt 0
    global_load_b32 v0, v[0:1], off scope:SCOPE_DEV
    s_wait_loadcnt 0
    global_inv scope:SCOPE_DEV
    s_barrier_signal -1
    s_barrier_wait -1
    s_wait_loadcnt 0
    s_setpc_b64 s[30:31]
