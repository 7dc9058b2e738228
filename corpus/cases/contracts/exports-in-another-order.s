; expect: different
; says: event 1
; waveproof: --mcpu gfx1030
    exp mrt0 v0, v1, off, off
    exp mrt1 v0, v1, off, off done vm
    s_endpgm
; after:
    exp mrt1 v0, v1, off, off
    exp mrt0 v0, v1, off, off done vm
    s_endpgm
