; A vector compare writes 0 for inactive lanes.
; expect: proved
; waveproof: --mcpu gfx900 --wave 64 --live-out vcc
    v_cmp_lt_u32 vcc, v0, v1
    s_and_b64 vcc, vcc, exec
; after:
    v_cmp_lt_u32 vcc, v0, v1
