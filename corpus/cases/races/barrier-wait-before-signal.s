; Every wave would wait before any has signalled.
; expect: different
; says: barrier signal
; waveproof: --mcpu gfx1200
    s_barrier_signal -1
    s_barrier_wait -1
    ds_load_b32 v1, v0
    s_wait_dscnt 0
; after:
    s_barrier_wait -1
    s_barrier_signal -1
    ds_load_b32 v1, v0
    s_wait_dscnt 0
