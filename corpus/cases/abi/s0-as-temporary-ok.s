; BEFORE leaves s0 changed, so it holds no descriptor.
; expect: proved
; command: check --live-out v0
; waveproof: --mcpu gfx900
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_mov_b32 s4, s0
    s_mov_b32 s0, 5
    v_mov_b32 v0, s0
    s_setpc_b64 s[30:31]
.size f, .-f
; after:
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v0, 5
    s_setpc_b64 s[30:31]
.size f, .-f
