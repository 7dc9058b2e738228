; Another wave may refill the line before the barrier.
; expect: unknown
; says: lacks a cache instruction
; command: check --trials 1024
; waveproof: --mcpu gfx1030
    s_barrier
    buffer_gl0_inv
; after:
    buffer_gl0_inv
    s_barrier
