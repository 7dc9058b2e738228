; A kernel's descriptor is computed from this symbol.
; expect: unknown
; says: `num_vgpr` to 2 and needs 10
; command: check --live-out v0
; waveproof: --mcpu gfx900
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v1, 0
    s_setpc_b64 s[30:31]
.size f, .-f
.set f.num_vgpr, 2
; after:
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v9, 0
    s_setpc_b64 s[30:31]
.size f, .-f
.set f.num_vgpr, 2
