; The IR says that nothing writes it.
; expect: proved
; waveproof: --mcpu gfx900
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_getpc_b64 s[4:5]
    s_add_u32 s4, s4, t@rel32@lo+4
    s_addc_u32 s5, s5, t@rel32@hi+12
    s_load_dword s4, s[4:5], 0x0
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v0, s4
    s_setpc_b64 s[30:31]
.size f, .-f
.section .rodata,"a",@progbits
.protected t
.globl t
.p2align 2
t:
.long 5
; after:
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v0, 5
    s_setpc_b64 s[30:31]
.size f, .-f
.section .rodata,"a",@progbits
.protected t
.globl t
.p2align 2
t:
.long 5
; ir:
@t = protected addrspace(4) constant i32 5
define i32 @f() {
  %r = load i32, ptr addrspace(4) @t
  ret i32 %r
}
