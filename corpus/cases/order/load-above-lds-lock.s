; A work-group's acquire has no invalidation on gfx9, only a wait.
; expect: unknown
; says: may still be in flight
; command: check --trials 256
; waveproof: --mcpu gfx900
    ds_wrxchg_rtn_b32 v2, v0, v1
    s_waitcnt lgkmcnt(0)
    global_load_dword v3, v[4:5], off
    s_waitcnt vmcnt(0)
    v_add_u32 v5, v2, v3
; after:
    global_load_dword v3, v[4:5], off
    ds_wrxchg_rtn_b32 v2, v0, v1
    s_waitcnt vmcnt(0) lgkmcnt(0)
    v_add_u32 v5, v2, v3
