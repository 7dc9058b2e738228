; Another wave may see the value in between.
; expect: unknown
; says: repeats an access
; command: check --trials 256
; waveproof: --mcpu gfx900
    v_mov_b32 v2, 2
    global_atomic_add v[0:1], v2, off
    v_mov_b32 v2, 0
; after:
    v_mov_b32 v2, 1
    global_atomic_add v[0:1], v2, off
    global_atomic_add v[0:1], v2, off
    v_mov_b32 v2, 0
