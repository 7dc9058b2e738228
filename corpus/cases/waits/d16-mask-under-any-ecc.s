; A bare gfx906 may run without SRAM ECC, and then keeps the other half.
; expect: different
; says: v0
; waveproof: --mcpu gfx906
    global_load_short_d16 v0, v[2:3], off
    s_waitcnt vmcnt(0)
    v_and_b32 v0, 0xffff, v0
; after:
    global_load_short_d16 v0, v[2:3], off
    s_waitcnt vmcnt(0)
