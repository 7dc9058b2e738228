; Bit 3 of an address that is aligned to 16 bytes is zero.
; expect: proved
; waveproof: --mcpu gfx900
@t = external dso_local addrspace(1) global i32, align 16
define i32 @f() {
  %a = ptrtoint ptr addrspace(1) @t to i32
  %b = and i32 %a, 8
  ret i32 %b
}
; after:
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_getpc_b64 s[4:5]
    s_add_u32 s4, s4, t@rel32@lo+4
    s_addc_u32 s5, s5, t@rel32@hi+12
    v_mov_b32 v0, 0
    s_setpc_b64 s[30:31]
.size f, .-f
