; The order matters when both pointers are equal.
; expect: different
; waveproof: --mcpu gfx1100 --wave 32
    global_store_b32 v0, v2, s[0:1]
    global_store_b32 v0, v3, s[2:3]
; after:
    global_store_b32 v0, v3, s[2:3]
    global_store_b32 v0, v2, s[0:1]
