; On gfx9 this VOP2 16-bit add zeroes the high half.
; expect: proved
; waveproof: --mcpu gfx900 --wave 64 --live-out v0
    v_add_u16 v0, v1, v2
    v_and_b32 v0, 0xffff, v0
; after:
    v_add_u16 v0, v1, v2
