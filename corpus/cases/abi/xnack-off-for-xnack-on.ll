; The IR asks for code that survives a replay.
; expect: unknown
; says: +xnack
; waveproof: --mcpu gfx900
define i32 @f(i32 %a) "target-features"="+xnack" {
  %b = add i32 %a, 99
  ret i32 %b
}
; after:
.amdgcn_target "amdgcn-amd-amdhsa--gfx900:xnack-"
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_add_u32 v0, 99, v0
    s_setpc_b64 s[30:31]
