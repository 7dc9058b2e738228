; The wave may have stored code.
; expect: unknown
; command: check --trials 256
; waveproof: --mcpu gfx1100
    global_store_b32 v[0:1], v2, off
    s_icache_inv
; after:
    global_store_b32 v[0:1], v2, off
