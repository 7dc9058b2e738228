; Other waves write LDS between the two.
; expect: different
; waveproof: --mcpu gfx900
    s_barrier
    ds_read_b32 v1, v0
    s_waitcnt lgkmcnt(0)
; after:
    ds_read_b32 v1, v0
    s_waitcnt lgkmcnt(0)
    s_barrier
