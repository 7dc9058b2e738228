; No function names it, but the host may read it.
; expect: different
; says: byte 4 of `t`
; waveproof: --mcpu gfx900
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_setpc_b64 s[30:31]
.size f, .-f
.rodata
.globl t
t:
    .long 1, 2
; after:
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_setpc_b64 s[30:31]
.size f, .-f
.rodata
.globl t
t:
    .long 1, 3
