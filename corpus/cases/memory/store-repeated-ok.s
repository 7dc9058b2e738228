; A second store to a word that BEFORE writes too is no extra store.
; expect: equivalent
; waveproof: --mcpu gfx900
    v_mbcnt_lo_u32_b32 v0, -1, 0
    v_mbcnt_hi_u32_b32 v0, -1, v0
    v_lshlrev_b32 v0, 2, v0
    global_store_dword v0, v1, s[0:1]
; after:
    v_mbcnt_lo_u32_b32 v0, -1, 0
    v_mbcnt_hi_u32_b32 v0, -1, v0
    v_lshlrev_b32 v0, 2, v0
    global_store_dword v0, v1, s[0:1]
    global_store_dword v0, v1, s[0:1]
