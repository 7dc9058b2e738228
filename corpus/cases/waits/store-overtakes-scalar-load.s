; Scalar and vector memory keep no order between them.
; expect: different
; says: may overtake
; waveproof: --mcpu gfx1030
    s_load_dword s0, s[2:3], 0
    s_waitcnt lgkmcnt(0)
    global_store_dword v0, v1, s[2:3]
; after:
    s_load_dword s0, s[2:3], 0
    global_store_dword v0, v1, s[2:3]
    s_waitcnt lgkmcnt(0)
