; A symbol's address, made in full, is right wherever the code is loaded.
; expect: equivalent
; waveproof: --mcpu gfx900 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v0, 5
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_getpc_b64 s[4:5]
    s_add_u32 s4, s4, t@rel32@lo+4
    s_addc_u32 s5, s5, t@rel32@hi+12
    s_load_dword s4, s[4:5], 0
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v0, s4
    s_setpc_b64 s[30:31]
    .rodata
t:
    .long 5
