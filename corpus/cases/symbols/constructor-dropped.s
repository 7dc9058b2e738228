; The loader no longer calls it.
; expect: unknown
; says: .init_array
; waveproof: --mcpu gfx900
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_setpc_b64 s[30:31]
.size f, .-f
.section .init_array,"aw",@init_array
    .quad f
; after:
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_setpc_b64 s[30:31]
.size f, .-f
