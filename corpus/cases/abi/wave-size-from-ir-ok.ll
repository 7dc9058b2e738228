; Nothing in the code shows the wave size, but the IR does.
; expect: proved
; says: wave64
; waveproof: --mcpu gfx1100
define i32 @f() "target-features"="+wavefrontsize64" {
  %l = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %h = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %l)
  ret i32 %h
}
; after:
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mbcnt_lo_u32_b32 v0, -1, 0
    v_mbcnt_hi_u32_b32 v0, -1, v0
    s_setpc_b64 s[30:31]
