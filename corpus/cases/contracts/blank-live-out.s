; It may come from a shell variable that was not set.
; expect: error
; says: say `none`
; waveproof: --mcpu gfx900 --live-out ''
    v_mov_b32 v0, 0
; after:
    v_mov_b32 v0, 1
