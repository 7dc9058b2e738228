; Only the file that defines it knows how it is aligned.
; expect: unknown
; says: another file
; command: check --live-out v0
; waveproof: --mcpu gfx900
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_and_b32 v0, 12, v0
    s_getpc_b64 s[4:5]
    s_add_u32 s4, s4, t@rel32@lo+4
    s_addc_u32 s5, s5, t@rel32@hi+12
    global_load_dword v0, v0, s[4:5]
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
.size f, .-f
; after:
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_and_b32 v0, 12, v0
    s_getpc_b64 s[4:5]
    s_add_u32 s4, s4, t@rel32@lo+4
    s_addc_u32 s5, s5, t@rel32@hi+12
    v_or_b32 v0, s4, v0
    v_mov_b32 v1, s5
    global_load_dword v0, v[0:1], off
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
.size f, .-f
