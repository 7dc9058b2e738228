; A kernel's stores do not reach its own arguments, so loading one may move above a store.
; expect: equivalent
; says: points to the arguments, and no other pointer does
; waveproof: --mcpu gfx900
    s_load_dwordx2 s[0:1], s[4:5], 0x24
    v_mov_b32 v0, 0
    v_mov_b32 v1, 7
    s_waitcnt lgkmcnt(0)
    global_store_dword v0, v1, s[0:1]
    s_load_dword s2, s[4:5], 0x2c
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v1, s2
    global_store_dword v0, v1, s[0:1] offset:64
    s_endpgm
; after:
    s_load_dwordx2 s[0:1], s[4:5], 0x24
    s_load_dword s2, s[4:5], 0x2c
    v_mov_b32 v0, 0
    v_mov_b32 v1, 7
    s_waitcnt lgkmcnt(0)
    global_store_dword v0, v1, s[0:1]
    v_mov_b32 v1, s2
    global_store_dword v0, v1, s[0:1] offset:64
    s_endpgm
