; All lanes store to one address, and any of them may win.
; expect: equivalent
; waveproof: --mcpu gfx1100 --live-out exec
    v_mov_b32 v1, 0
    global_store_b32 v1, v0, s[0:1]
; after:
    v_readfirstlane_b32 s2, v0
    v_mov_b32 v1, 0
    v_mov_b32 v0, s2
    global_store_b32 v1, v0, s[0:1]
