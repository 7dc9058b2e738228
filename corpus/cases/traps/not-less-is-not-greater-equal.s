; They part on NaN.
; expect: different
; waveproof: --mcpu gfx900 --wave 64 --live-out vcc
    v_cmp_nlt_f32 vcc, v0, v1
; after:
    v_cmp_ge_f32 vcc, v0, v1
