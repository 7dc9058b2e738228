; ds_read_b64 needs an alignment of 8, and ds_read2_b32 only of 4.
; expect: different
; waveproof: --mcpu gfx803
    s_mov_b32 m0, -1
    ds_read2_b32 v[0:1], v0 offset1:1
    s_waitcnt lgkmcnt(0)
; after:
    s_mov_b32 m0, -1
    ds_read_b64 v[0:1], v0
    s_waitcnt lgkmcnt(0)
