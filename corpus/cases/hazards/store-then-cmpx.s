; On gfx10.1 v_cmpx may change EXEC before a store has read it.
; expect: different
; waveproof: --mcpu gfx1010
    global_store_dword v[0:1], v2, off
    s_waitcnt_depctr 0xfffe
    v_cmpx_eq_u32 v2, v3
; after:
    global_store_dword v[0:1], v2, off
    v_cmpx_eq_u32 v2, v3
