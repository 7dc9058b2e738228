; A result that needs more VGPRs than the function may use goes through a pointer in v0.
; expect: equivalent
; command: check --trials 2048
; waveproof: --mcpu gfx900
target triple = "amdgcn-amd-amdpal"
define amdgpu_gfx [40 x float] @f(float %x) "amdgpu-num-vgpr"="32" {
  %r = insertvalue [40 x float] poison, float %x, 39
  ret [40 x float] %r
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    buffer_store_dword v1, v0, s[0:3], 0 offen offset:156
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
