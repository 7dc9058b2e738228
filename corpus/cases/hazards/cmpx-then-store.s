; A store reads EXEC, and so needs wait states after v_cmpx.
; expect: different
; says: s_nop
; waveproof: --mcpu gfx900
    v_cmpx_eq_u32 vcc, v2, v3
    s_nop 4
    global_store_dword v[0:1], v2, off
; after:
    v_cmpx_eq_u32 vcc, v2, v3
    global_store_dword v[0:1], v2, off
