; buffer_wbl2 need not raise vmcnt, so a count of 1 does not cover the load.
; expect: different
; says: vmcnt(0)
; waveproof: --mcpu gfx942
    global_load_dword v2, v[0:1], off
    buffer_wbl2 sc1
    s_waitcnt vmcnt(0)
    v_not_b32 v3, v2
; after:
    global_load_dword v2, v[0:1], off
    buffer_wbl2 sc1
    s_waitcnt vmcnt(1)
    v_not_b32 v3, v2
