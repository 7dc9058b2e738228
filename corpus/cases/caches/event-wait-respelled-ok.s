; LLVM sets the bit that gfx12 needs on gfx11 too.
; expect: equivalent
; command: check --trials 256
; waveproof: --mcpu gfx1100
    s_wait_event 0
    global_store_b32 v[0:1], v2, off
; after:
    s_wait_event 2
    global_store_b32 v[0:1], v2, off
