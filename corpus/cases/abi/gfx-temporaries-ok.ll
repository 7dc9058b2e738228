; In amdgpu_gfx, s34 to s63 are temporaries.
; expect: equivalent
; waveproof: --mcpu gfx900
target triple = "amdgcn-amd-amdpal"
define amdgpu_gfx i32 @pick(i32 %a, i32 %b, i32 %c) {
  %low = icmp ult i32 %a, 1000
  %odd = icmp sgt i32 %b, %c
  %both = xor i1 %low, %odd
  %r = select i1 %both, i32 %b, i32 %c
  ret i32 %r
}
; after:
pick:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_movk_i32 s34, 0x3e8
    v_cmp_gt_u32_e32 vcc, s34, v0
    v_cmp_gt_i32_e64 s[34:35], v1, v2
    s_xor_b64 vcc, vcc, s[34:35]
    v_cndmask_b32_e32 v0, v2, v1, vcc
    s_setpc_b64 s[30:31]
