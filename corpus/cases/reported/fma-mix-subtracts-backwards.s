; A subtraction of a widened half becomes a mixed multiply-add with the negation on the wrong operand.
; expect: different
; waveproof: --mcpu gfx1100 --wave 32 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_cvt_f32_f16_e32 v2, v1.h
    v_sub_f32_e32 v0, v0, v2
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32_e32 v2, 1.0
    v_fma_mix_f32 v0, -v0, v2, v1 op_sel:[0,0,1] op_sel_hi:[0,0,1]
    s_setpc_b64 s[30:31]
