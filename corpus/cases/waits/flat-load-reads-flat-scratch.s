; A flat load reads flat_scratch, which is still being loaded.
; expect: different
; says: lgkmcnt
; waveproof: --mcpu gfx90a
    s_load_dword flat_scratch_lo, s[10:11], 0x0
    s_waitcnt lgkmcnt(0)
    flat_load_dword v2, v[0:1]
    s_waitcnt 0
; after:
    s_load_dword flat_scratch_lo, s[10:11], 0x0
    flat_load_dword v2, v[0:1]
    s_waitcnt 0
