; The quotient is just below the smallest normal number. It would round up to that, but is flushed first.
; expect: equivalent
; command: check --no-prove --trials 256
; waveproof: --mcpu gfx803 --assume 'v0 == 0x00ffffff && v1 == 0x40000000'
target triple = "amdgcn-amd-amdhsa"
define float @f(float %a, float %b) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %r = fdiv float %a, %b
  ret float %r
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_div_scale_f32 v2, s[4:5], v1, v1, v0
    v_div_scale_f32 v3, vcc, v0, v1, v0
    v_rcp_f32_e32 v4, v2
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3
    v_fma_f32 v5, -v2, v4, 1.0
    v_fma_f32 v4, v5, v4, v4
    v_mul_f32_e32 v5, v3, v4
    v_fma_f32 v6, -v2, v5, v3
    v_fma_f32 v5, v6, v4, v5
    v_fma_f32 v2, -v2, v5, v3
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0
    v_div_fmas_f32 v2, v2, v4, v5
    v_div_fixup_f32 v0, v2, v1, v0
    s_setpc_b64 s[30:31]
