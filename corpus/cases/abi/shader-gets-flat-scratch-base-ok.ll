; With +enable-flat-scratch, the base is in s[0:1] and a shader's inreg arguments follow.
; expect: equivalent
; waveproof: --mcpu gfx1010
target triple = "amdgcn--"
define amdgpu_ps float @peek(ptr addrspace(5) inreg %frame, i32 %slot) #0 {
  %at = getelementptr inbounds float, ptr addrspace(5) %frame, i32 %slot
  %x = load float, ptr addrspace(5) %at
  ret float %x
}
attributes #0 = { "target-features"="+enable-flat-scratch" }
; after:
peek:
    s_add_u32 s0, s0, s3
    s_addc_u32 s1, s1, 0
    s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s0
    s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s1
    v_lshl_add_u32 v0, v0, 2, s2
    scratch_load_dword v0, v0, off
    s_waitcnt vmcnt(0)
