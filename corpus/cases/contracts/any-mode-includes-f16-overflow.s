; expect: different
; waveproof: --mcpu gfx900 --mode any --live-out v0
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 0
    v_add_f16 v0, v1, v1
; after:
    v_add_f16 v0, v1, v1
