; expect: equivalent
; waveproof: --mcpu gfx1100
    v_not_b32 v5, v2
    global_store_b32 v[0:1], v5, off
    s_endpgm
; after:
    v_not_b32 v2, v2
    global_store_b32 v[0:1], v2, off
    s_endpgm
