; An atomic of the group's scope does not reach other groups.
; expect: unknown
; says: cache bits
; command: check --trials 1024
; waveproof: --mcpu gfx1200
    global_atomic_add_u32 v[0:1], v2, off scope:SCOPE_DEV
; after:
    global_atomic_add_u32 v[0:1], v2, off scope:SCOPE_SE
