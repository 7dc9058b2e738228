; No input meets both, so nothing may be proved from them.
; expect: error
; says: no input meets the assumptions
; waveproof: --mcpu gfx900 --assume 'v0 < 4' --assume 'v0 + 1 > 9'
    v_mov_b32 v1, 0
; after:
    v_mov_b32 v1, 1
