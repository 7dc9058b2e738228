; A max then min with crossed bounds is a constant, but it is selected as a real clamp between them.
; expect: different
; waveproof: --mcpu gfx1030 --wave 32 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32_e32 v0, 33
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_cvt_pk_i16_i32 v0, v0, v1
    v_med3_i32 v0, 33, v0, 0x2bc
    v_bfe_i32 v0, v0, 0, 16
    s_setpc_b64 s[30:31]
