; On gfx11 the bits are known, and they are not those of the nearest f32.
; expect: different
; waveproof: --mcpu gfx1100 --active-lanes
    v_rcp_f32 v0, 0x3fc00000
; after:
    v_mov_b32 v0, 0x3f2aaaab
