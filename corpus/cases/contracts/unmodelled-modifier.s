; expect: unknown
; says: `gds`
; waveproof: --mcpu gfx900
    ds_write_b32 v0, v1
; after:
    ds_write_b32 v0, v1 gds
