; x / 7 by a multiplier that is rounded up and has 33 bits, and by one that is rounded down.
; expect: proved
; waveproof: --mcpu gfx900 --live-out v0
    s_mov_b32 s0, 0x24924925
    v_mul_hi_u32 v1, v0, s0
    v_sub_u32 v0, v0, v1
    v_lshrrev_b32 v0, 1, v0
    v_add_u32 v0, v0, v1
    v_lshrrev_b32 v0, 2, v0
; after:
    v_mov_b32 v2, 0x92492492
    v_mov_b32 v3, 0
    v_mad_u64_u32 v[2:3], s[0:1], v0, v2, v[2:3]
    v_lshrrev_b32 v0, 2, v3
