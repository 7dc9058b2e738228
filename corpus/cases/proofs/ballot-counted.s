; Counting a mask needs every lane.
; expect: proved
; waveproof: --mcpu gfx1100 --live-out s0
    v_cmp_gt_u32 vcc_lo, 8, v0
    s_bcnt1_i32_b32 s0, vcc_lo
; after:
    v_cmp_ge_u32 vcc_lo, 7, v0
    s_bcnt1_i32_b32 s0, vcc_lo
