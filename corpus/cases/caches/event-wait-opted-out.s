; On gfx11 the lowest bit says not to wait.
; expect: unknown
; command: check --trials 256
; waveproof: --mcpu gfx1100
    s_wait_event 0
    global_store_b32 v[0:1], v2, off
; after:
    s_wait_event 1
    global_store_b32 v[0:1], v2, off
