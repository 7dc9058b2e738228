; Storing the value that a word had may undo the store of another wave.
; expect: different
; says: not written
; waveproof: --mcpu gfx900
    v_mbcnt_lo_u32_b32 v0, -1, 0
    v_mbcnt_hi_u32_b32 v0, -1, v0
    v_lshlrev_b32 v0, 2, v0
    global_load_dword v2, v0, s[0:1]
    s_waitcnt vmcnt(0)
; after:
    v_mbcnt_lo_u32_b32 v0, -1, 0
    v_mbcnt_hi_u32_b32 v0, -1, v0
    v_lshlrev_b32 v0, 2, v0
    global_load_dword v2, v0, s[0:1]
    s_waitcnt vmcnt(0)
    global_store_dword v0, v2, s[0:1]
