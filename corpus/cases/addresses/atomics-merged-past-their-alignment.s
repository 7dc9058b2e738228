; A 64-bit atomic needs 8 bytes of alignment.
; expect: different
; says: aligned to its size
; waveproof: --mcpu gfx900 --assume 'exec == 1'
    global_atomic_or v[0:1], v2, off
    global_atomic_or v[0:1], v3, off offset:4
; after:
    global_atomic_or_x2 v[0:1], v[2:3], off
