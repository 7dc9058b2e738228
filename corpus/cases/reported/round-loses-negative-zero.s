; Rounding a small negative number adds +0.0 to the truncated -0.0 and so loses the sign.
; expect: different
; waveproof: --mcpu gfx900 --wave 64 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_trunc_f32_e32 v1, v0
    v_sub_f32_e32 v2, v0, v1
    v_cmp_ge_f32_e64 s[4:5], |v2|, 0.5
    v_cndmask_b32_e64 v2, 0, 1.0, s[4:5]
    s_brev_b32 s4, -2
    v_bfi_b32 v0, s4, v2, v0
    v_add_f32_e32 v0, v1, v0
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_brev_b32 s4, -2
    v_trunc_f32_e32 v2, v0
    v_bfi_b32 v1, s4, 1.0, v0
    v_sub_f32_e32 v0, v0, v2
    v_cmp_ge_f32_e64 vcc, |v0|, 0.5
    v_cndmask_b32_e32 v0, 0, v1, vcc
    v_add_f32_e32 v0, v2, v0
    s_setpc_b64 s[30:31]
