; reassoc reaches through freeze and vector elements, so this is no difference.
; expect: unknown
; says: several results
; command: check --trials 2048
; waveproof: --mcpu gfx1030
target triple = "amdgcn-amd-amdhsa"
define float @scale_twice(float %x) {
  %a = fmul reassoc nsz float %x, 3.0
  %v = insertelement <2 x float> poison, float %a, i32 1
  %e = extractelement <2 x float> %v, i32 1
  %held = freeze float %e
  %b = fmul reassoc nsz float %held, 7.0
  ret float %b
}
; after:
scale_twice:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mul_f32_e32 v0, 0x41a80000, v0
    s_setpc_b64 s[30:31]
