; On gfx12 s_getpc_b64 extends with zeros, and code may be in the upper half of memory.
; expect: unknown
; says: wherever it is loaded
; waveproof: --mcpu gfx1200 --live-out s0
    s_getpc_b64 s[0:1]
    s_sext_i32_i16 s1, s1
    s_add_co_u32 s0, s0, t@rel32@lo+8
    s_add_co_ci_u32 s1, s1, t@rel32@hi+16
    s_load_b32 s0, s[0:1], 0
    s_wait_kmcnt 0
    s_endpgm
    .rodata
t:
    .long 5
; after:
    s_getpc_b64 s[0:1]
    s_nop 0
    s_add_co_u32 s0, s0, t@rel32@lo+8
    s_add_co_ci_u32 s1, s1, t@rel32@hi+16
    s_load_b32 s0, s[0:1], 0
    s_wait_kmcnt 0
    s_endpgm
    .rodata
t:
    .long 5
