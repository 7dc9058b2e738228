; An extra store counts in LDS too.
; expect: different
; says: not written
; waveproof: --mcpu gfx900
    v_mbcnt_lo_u32_b32 v0, -1, 0
    v_mbcnt_hi_u32_b32 v0, -1, v0
    v_lshlrev_b32 v0, 2, v0
    ds_read_b32 v1, v0
    s_waitcnt lgkmcnt(0)
; after:
    v_mbcnt_lo_u32_b32 v0, -1, 0
    v_mbcnt_hi_u32_b32 v0, -1, v0
    v_lshlrev_b32 v0, 2, v0
    ds_read_b32 v1, v0
    s_waitcnt lgkmcnt(0)
    ds_write_b32 v0, v1
