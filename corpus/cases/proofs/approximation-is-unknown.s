; Our reciprocal of 1.5 is correctly rounded, and the hardware's is not.
; expect: equivalent
; says: not proved
; waveproof: --mcpu gfx900 --live-out v0
    v_rcp_f32 v0, 0x3fc00000
; after:
    v_mov_b32 v0, 0x3f2aaaab
