; An atomic without a result or a wait of its own acquires nothing.
; expect: equivalent
; command: check --trials 256
; waveproof: --mcpu gfx900
    ds_add_u32 v0, v1
    global_load_dword v3, v[4:5], off
    s_waitcnt vmcnt(0) lgkmcnt(0)
; after:
    global_load_dword v3, v[4:5], off
    ds_add_u32 v0, v1
    s_waitcnt vmcnt(0) lgkmcnt(0)
