; A snippet's scratch is among its results.
; expect: different
; says: scratch[0x8]
; waveproof: --mcpu gfx1100
    scratch_store_b32 off, v0, off offset:8
; after:
    scratch_store_b32 off, v1, off offset:8
