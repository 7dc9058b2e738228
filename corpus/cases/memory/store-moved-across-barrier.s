; Other waves read LDS between the two.
; expect: different
; says: lds[
; waveproof: --mcpu gfx900
    ds_write_b32 v0, v1
    s_waitcnt lgkmcnt(0)
    s_barrier
; after:
    s_barrier
    ds_write_b32 v0, v1
    s_waitcnt lgkmcnt(0)
