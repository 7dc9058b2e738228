; The IR's one writelane does not excuse the inactive lanes of v2 too.
; expect: unknown
; says: inactive lanes
; waveproof: --mcpu gfx900
define i32 @f(i32 %a, i32 inreg %s) {
  %w = call i32 @llvm.amdgcn.writelane.i32(i32 %s, i32 3, i32 %a)
  ret i32 %w
}
; after:
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_writelane_b32 v0, s16, 3
    v_writelane_b32 v2, s16, 9
    s_setpc_b64 s[30:31]
