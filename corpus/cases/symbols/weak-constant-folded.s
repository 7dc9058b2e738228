; The linker may choose another definition.
; expect: unknown
; says: weak `t`
; command: check --trials 1024
; waveproof: --mcpu gfx900 --live-out s2
    s_getpc_b64 s[0:1]
    s_add_u32 s0, s0, t@rel32@lo+4
    s_addc_u32 s1, s1, t@rel32@hi+12
    s_load_dword s2, s[0:1], 0
    s_waitcnt lgkmcnt(0)
.rodata
    .weak t
t:
    .long 7
; after:
    s_mov_b32 s2, 7
    s_waitcnt lgkmcnt(0)
.rodata
    .weak t
t:
    .long 7
