; BEFORE puts its caller's rounding mode back, and AFTER the default.
; expect: different
; says: mode
; waveproof: --mcpu gfx900
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_getreg_b32 s4, hwreg(HW_REG_MODE, 0, 2)
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 3
    v_add_f32 v0, v0, v1
    s_nop 1
    s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s4
    s_setpc_b64 s[30:31]
; after:
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 3
    v_add_f32 v0, v0, v1
    s_nop 1
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0
    s_setpc_b64 s[30:31]
