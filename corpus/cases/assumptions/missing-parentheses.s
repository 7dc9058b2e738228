; C would compare first, and assume something that the author did not mean.
; expect: error
; says: add parentheses
; waveproof: --mcpu gfx900 --assume 'exec & 3 == 3'
    s_nop 0
; after:
    s_nop 0
