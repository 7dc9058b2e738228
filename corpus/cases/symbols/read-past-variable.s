; The variable may end a page.
; expect: different
; says: untouched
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
.data
.p2align 4
t:
    .long 1, 2, 3, 4
; after:
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_and_b32 v0, 12, v0
    s_getpc_b64 s[4:5]
    s_add_u32 s4, s4, t@rel32@lo+4
    s_addc_u32 s5, s5, t@rel32@hi+12
    global_load_dword v1, v0, s[4:5] offset:16
    global_load_dword v0, v0, s[4:5]
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
.size f, .-f
.data
.p2align 4
t:
    .long 1, 2, 3, 4
