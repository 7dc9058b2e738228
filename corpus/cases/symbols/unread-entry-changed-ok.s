; Nothing can read the word that has changed.
; expect: proved
; waveproof: --mcpu gfx900 --live-out v0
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
.p2align 2
t:
.long 1
.long 9
; after:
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
.p2align 2
t:
.long 1
.long 8
