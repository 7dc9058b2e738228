; A scalar load's offset may not be negative.
; expect: different
; waveproof: --mcpu gfx900 --live-out s0
    s_add_u32 s2, s2, -4
    s_addc_u32 s3, s3, -1
    s_load_dword s0, s[2:3], 0
    s_waitcnt lgkmcnt(0)
; after:
    s_load_dword s0, s[2:3], -4
    s_waitcnt lgkmcnt(0)
