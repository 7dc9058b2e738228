; An arithmetic shift brings the sign bit under the mask.
; expect: different
; waveproof: --mcpu gfx900 --wave 64 --live-out vcc
    v_ashrrev_i32 v1, 8, v31
    v_ashrrev_i32 v0, 28, v31
    v_or3_b32 v0, v31, v1, v0
    v_and_b32 v0, 0xf0, v0
    v_cmp_eq_u32 vcc, 0, v0
; after:
    v_and_b32 v0, 0xf0f0, v31
    v_cmp_eq_u32 vcc, 0, v0
