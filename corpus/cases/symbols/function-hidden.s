; It leaves the dynamic symbols.
; expect: unknown
; says: the visibility of `f`
; waveproof: --mcpu gfx900
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_setpc_b64 s[30:31]
.size f, .-f
; after:
.globl f
.hidden f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_setpc_b64 s[30:31]
.size f, .-f
