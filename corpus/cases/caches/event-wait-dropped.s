; It is the entry to an ordered section of a pixel shader.
; expect: unknown
; says: wait for an event
; command: check --trials 1024
; waveproof: --mcpu gfx1100
    s_wait_event 0
    global_store_b32 v[0:1], v2, off
; after:
    s_nop 0
    global_store_b32 v[0:1], v2, off
