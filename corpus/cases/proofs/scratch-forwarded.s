; Each lane has its own scratch, so it loads what it stored.
; expect: proved
; waveproof: --mcpu gfx1100 --live-out v2
    scratch_store_b32 v0, v1, off
    scratch_load_u16 v2, v0, off offset:2
    s_waitcnt vmcnt(0)
; after:
    scratch_store_b32 v0, v1, off
    v_lshrrev_b32 v2, 16, v1
