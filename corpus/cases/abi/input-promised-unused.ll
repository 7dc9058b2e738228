; The IR needs an input that it promises not to use, so no code is wrong for it.
; expect: unknown
; says: does not use
; waveproof: --mcpu gfx803
target triple = "amdgcn-amd-amdhsa"
define i32 @where(ptr %p) "amdgpu-no-implicitarg-ptr" "amdgpu-no-queue-ptr" {
  %is = call i1 @llvm.amdgcn.is.private(ptr %p)
  %r = select i1 %is, i32 5, i32 0
  ret i32 %r
}
; after:
where:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_mov_b64 s[4:5], 0xc0
    s_load_dword s4, s[4:5], 0x0
    s_waitcnt lgkmcnt(0)
    v_cmp_eq_u32_e32 vcc, s4, v1
    v_cndmask_b32_e64 v0, 0, 5, vcc
    s_setpc_b64 s[30:31]
