; The intrinsic asks for glc.
; expect: different
; says: lacks cache bits
; command: check --trials 256
; waveproof: --mcpu gfx1030
target triple = "amdgcn--amdpal"
define amdgpu_ps float @f(<4 x i32> inreg %r, i32 inreg %o) {
%v = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %r, i32 %o, i32 1)
ret float %v
}
; after:
f:
    s_buffer_load_dword s0, s[0:3], s4 offset:0x0
    s_waitcnt lgkmcnt(0)
    v_mov_b32_e32 v0, s0
