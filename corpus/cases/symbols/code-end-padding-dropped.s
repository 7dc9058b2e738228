; Hardware prefetches past the last instruction.
; expect: unknown
; says: padding
; waveproof: --mcpu gfx1030
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_not_b32 v0, v0
    s_setpc_b64 s[30:31]
.size f, .-f
.p2alignl 6, 3214868480
.fill 48, 4, 3214868480
; after:
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_not_b32 v0, v0
    s_setpc_b64 s[30:31]
.size f, .-f
