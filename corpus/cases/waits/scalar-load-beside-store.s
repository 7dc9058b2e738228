; A scalar load may follow a store to other bytes.
; expect: proved
; waveproof: --mcpu gfx900 --live-out v2 --assume "(s2 & 3) == 0 && exec != 0"
    v_mov_b32 v0, 0
    global_store_dword v0, v1, s[2:3]
    global_load_dword v2, v0, s[2:3] offset:4
    s_waitcnt vmcnt(0)
; after:
    v_mov_b32 v0, 0
    global_store_dword v0, v1, s[2:3]
    s_load_dword s0, s[2:3], 4
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v2, s0
