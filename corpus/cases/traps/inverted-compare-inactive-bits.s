; s_not sets the bits of inactive lanes.
; expect: different
; waveproof: --mcpu gfx900 --wave 64 --live-out vcc
    v_cmp_lt_u32 vcc, v0, v1
    s_not_b64 vcc, vcc
; after:
    v_cmp_ge_u32 vcc, v0, v1
