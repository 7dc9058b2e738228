; A last use lets the cache discard the spilled value.
; expect: unknown
; says: after its last use
; command: check --trials 1024
; waveproof: --mcpu gfx1200
    scratch_store_b32 off, v0, off
    scratch_load_b32 v1, off, off
    s_wait_loadcnt 0
    scratch_load_b32 v2, off, off
    s_wait_loadcnt 0
; after:
    scratch_store_b32 off, v0, off
    scratch_load_b32 v1, off, off th:TH_LOAD_LU
    s_wait_loadcnt 0
    scratch_load_b32 v2, off, off
    s_wait_loadcnt 0
