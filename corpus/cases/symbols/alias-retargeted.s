; Callers of h now get the other function.
; expect: unknown
; says: the definition of `h`
; waveproof: --mcpu gfx900
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v0, 1
    s_setpc_b64 s[30:31]
.size f, .-f
.globl g
.type g,@function
g:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v0, 2
    s_setpc_b64 s[30:31]
.size g, .-g
.globl h
.set h, f
; after:
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v0, 1
    s_setpc_b64 s[30:31]
.size f, .-f
.globl g
.type g,@function
g:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v0, 2
    s_setpc_b64 s[30:31]
.size g, .-g
.globl h
.set h, g
