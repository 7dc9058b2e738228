; Before gfx12 a scratch base may not be negative.
; expect: different
; waveproof: --mcpu gfx1100
    v_add_nc_u32 v0, 16, v0
    scratch_load_b32 v0, v0, off
    s_waitcnt vmcnt(0)
; after:
    scratch_load_b32 v0, v0, off offset:16
    s_waitcnt vmcnt(0)
