; Other waves may pass the barrier before the store is in L2.
; expect: different
; says: s_dcache_wb
; command: check --trials 256
; waveproof: --mcpu gfx900
    s_store_dword s2, s[0:1], 0
    s_waitcnt lgkmcnt(0)
    s_dcache_wb
    s_waitcnt lgkmcnt(0)
    s_barrier
    s_endpgm
; after:
    s_store_dword s2, s[0:1], 0
    s_waitcnt lgkmcnt(0)
    s_dcache_wb
    s_barrier
    s_endpgm
