; Other modules may count on the low bits of its address.
; expect: unknown
; says: alignment
; waveproof: --mcpu gfx900
define i32 @f(i32 %a) align 256 {
  %b = add i32 %a, 99
  ret i32 %b
}
; after:
.globl f
.p2align 2
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_add_u32 v0, 99, v0
    s_setpc_b64 s[30:31]
.size f, .-f
