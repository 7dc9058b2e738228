; Mask bits that shift past bit 31 only ever select zeros.
; expect: proved
; waveproof: --mcpu gfx900 --wave 64 --live-out vcc
    v_lshrrev_b32 v1, 10, v31
    v_lshrrev_b32 v0, 28, v31
    v_or3_b32 v0, v31, v1, v0
    v_and_b32 v0, 0x3ff, v0
    v_cmp_eq_u32 vcc, 0, v0
; after:
    v_and_b32 v0, 0xf00fffff, v31
    v_cmp_eq_u32 vcc, 0, v0
