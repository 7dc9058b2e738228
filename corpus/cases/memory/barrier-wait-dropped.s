; expect: different
; waveproof: --mcpu gfx1200
    s_barrier_signal -1
    s_barrier_wait -1
; after:
    s_barrier_signal -1
