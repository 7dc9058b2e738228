; expect: different
; waveproof: --mcpu gfx1100 --live-out exec
    v_mov_b32 v1, 0
    global_store_b32 v1, v0, s[0:1]
; after:
    v_mov_b32 v1, 0
    v_and_b32 v0, 0x7fffffff, v0
    global_store_b32 v1, v0, s[0:1]
