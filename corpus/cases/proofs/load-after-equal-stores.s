; The load may see any lane's store, but the stores are the same on both sides.
; expect: proved
; waveproof: --mcpu gfx1100 --live-out v5
    v_add_nc_u32 v4, v4, v4
    global_store_b32 v[0:1], v4, off
    global_load_b32 v5, v[2:3], off
    s_waitcnt vmcnt(0)
; after:
    v_lshlrev_b32 v4, 1, v4
    global_store_b32 v[0:1], v4, off
    global_load_b32 v5, v[2:3], off
    s_waitcnt vmcnt(0)
