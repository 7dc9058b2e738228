; amdgpu_gfx passes an i1 on the stack.
; expect: equivalent
; waveproof: --mcpu gfx900
target triple = "amdgcn-amd-amdpal"
define amdgpu_gfx i32 @f(i1 %c, i32 %a) {
  %r = select i1 %c, i32 %a, i32 5
  ret i32 %r
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    buffer_load_ubyte v1, off, s[0:3], s32
    s_waitcnt vmcnt(0)
    v_and_b32 v1, 1, v1
    v_cmp_eq_u32 vcc, 1, v1
    v_cndmask_b32 v0, 5, v0, vcc
    s_setpc_b64 s[30:31]
