; gfx10.1 ignores the offset of a flat access to global memory.
; expect: different
; waveproof: --mcpu gfx1010 --live-out v0
    v_add_co_u32 v2, vcc_lo, v0, 16
    v_add_co_ci_u32 v3, vcc_lo, 0, v1, vcc_lo
    flat_load_dword v0, v[2:3]
    s_waitcnt vmcnt(0) lgkmcnt(0)
; after:
    flat_load_dword v0, v[0:1] offset:16
    s_waitcnt vmcnt(0) lgkmcnt(0)
