; The scalar cache does not see a vector store.
; expect: different
; says: scalar cache
; waveproof: --mcpu gfx900 --live-out v2 --assume "(s4 & 3) == 0 && exec != 0"
    v_mov_b32 v0, 0
    global_store_dword v0, v1, s[2:3]
    global_load_dword v2, v0, s[4:5]
    s_waitcnt vmcnt(0)
; after:
    v_mov_b32 v0, 0
    global_store_dword v0, v1, s[2:3]
    s_load_dword s0, s[4:5], 0
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v2, s0
