; Without flat scratch, the caller keeps its scratch descriptor in s[0:3].
; expect: unknown
; says: +enable-flat-scratch
; waveproof: --mcpu gfx900
define i32 @f(i32 %a) {
  %b = add i32 %a, 99
  ret i32 %b
}
; after:
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_movk_i32 s0, 99
    v_add_u32 v0, s0, v0
    s_setpc_b64 s[30:31]
