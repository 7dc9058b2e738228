; A 64-bit add.
; expect: proved
; waveproof: --mcpu gfx942 --wave 64 --live-out v[0:1]
    v_add_co_u32 v0, vcc, v0, v2
    s_nop 1
    v_addc_co_u32 v1, vcc, v1, v3, vcc
; after:
    v_lshl_add_u64 v[0:1], v[0:1], 0, v[2:3]
