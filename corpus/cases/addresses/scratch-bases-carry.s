; On gfx11 a carry out of the low two bits of the two bases breaks the swizzle.
; expect: different
; waveproof: --mcpu gfx1100
    v_add_nc_u32 v0, s0, v0
    scratch_load_u8 v0, v0, off
    s_waitcnt vmcnt(0)
; after:
    scratch_load_u8 v0, v0, s0
    s_waitcnt vmcnt(0)
