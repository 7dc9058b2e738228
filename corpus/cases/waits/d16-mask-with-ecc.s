; With SRAM ECC, a d16 load clears the other half.
; expect: proved
; waveproof: --mcpu gfx906:sramecc+
    global_load_short_d16 v0, v[2:3], off
    s_waitcnt vmcnt(0)
    v_and_b32 v0, 0xffff, v0
; after:
    global_load_short_d16 v0, v[2:3], off
    s_waitcnt vmcnt(0)
