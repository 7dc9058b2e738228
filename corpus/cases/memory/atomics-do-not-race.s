; Each lane's addition counts, so one lane cannot stand for all.
; expect: different
; waveproof: --mcpu gfx1100 --live-out exec --assume '(exec & 1) == 1'
    v_mov_b32 v1, 0
    global_atomic_add_u32 v1, v0, s[0:1]
; after:
    v_mov_b32 v1, 0
    s_mov_b32 s2, exec_lo
    s_mov_b32 exec_lo, 1
    global_atomic_add_u32 v1, v0, s[0:1]
    s_mov_b32 exec_lo, s2
