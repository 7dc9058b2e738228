; A select reads only the active bits of the mask.
; expect: proved
; waveproof: --mcpu gfx1100 --wave 32 --live-out v0
    s_or_b32 s2, s0, s1
    s_xor_b32 s0, s2, exec_lo
    v_cndmask_b32_e64 v0, v1, v2, s0
; after:
    s_nor_b32 s0, s0, s1
    v_cndmask_b32_e64 v0, v1, v2, s0
