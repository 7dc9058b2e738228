; amdgpu_gfx passes an inreg argument that finds no SGPR on the stack.
; expect: equivalent
; waveproof: --mcpu gfx900
target triple = "amdgcn-amd-amdpal"
define amdgpu_gfx i32 @f([26 x i32] inreg %x, i32 inreg %y, i32 %z) {
  %r = sub i32 %y, %z
  ret i32 %r
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    buffer_load_dword v1, off, s[0:3], s32
    s_waitcnt vmcnt(0)
    v_sub_u32 v0, v1, v0
    s_setpc_b64 s[30:31]
