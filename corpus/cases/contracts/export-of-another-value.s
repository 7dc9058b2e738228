; An export's values count, lane by lane.
; expect: different
; says: exported channel
; waveproof: --mcpu gfx900
    exp mrt0 v0, off, off, off done
    s_endpgm
; after:
    exp mrt0 v1, off, off, off done
    s_endpgm
