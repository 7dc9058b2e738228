; Only the input that is used takes VGPRs.
; expect: proved
; waveproof: --mcpu gfx900
define amdgpu_ps float @f(<2 x float> %sample, <2 x float> %center) {
  %x = extractelement <2 x float> %center, i32 1
  ret float %x
}
; after:
.section .AMDGPU.config
    .long 0x286cc
    .long 2
    .long 0x286d0
    .long 2
.text
f:
    v_mov_b32 v0, v1
