; Every byte is a float.
; expect: proved
; waveproof: --mcpu gfx900 --live-out v0
    v_cvt_f32_ubyte1 v0, v0
    v_cvt_u32_f32 v0, v0
; after:
    v_bfe_u32 v0, v0, 8, 8
