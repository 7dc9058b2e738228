; `amdgpu_gfx` returns in up to v135.
; expect: unknown
; says: v34 differs
; waveproof: --mcpu gfx900
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v34, 1
    s_setpc_b64 s[30:31]
.size f, .-f
; after:
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v34, 2
    s_setpc_b64 s[30:31]
.size f, .-f
