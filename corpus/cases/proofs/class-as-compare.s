; A float is a NaN if it is unordered with itself.
; expect: proved
; waveproof: --mcpu gfx900 --live-out vcc
    v_cmp_class_f32_e64 vcc, v0, 3
; after:
    v_cmp_u_f32 vcc, v0, v0
