; expect: different
; waveproof: --mcpu gfx900
    v_mov_b32 v2, 0
    global_store_dword v[0:1], v2, off
; after:
    v_mov_b32 v2, 0
