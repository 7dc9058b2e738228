; Mesa's listing lacks the constants behind its code, so their offsets may differ.
; expect: unknown
; says: data that the file does not have
; waveproof: --mcpu gfx900 --live-out s0
BB0:
    s_nop 0 ; bf800000
    s_getpc_b64 s[4:5] ; be841c00
    s_add_u32 s4, s4, 0x6c ; 8004ff04 0000006c
    s_load_dword s0, s[4:5], 0 ; c0020002 00000000
    s_waitcnt lgkmcnt(0) ; bf8cc07f
; after:
BB0:
    s_getpc_b64 s[4:5] ; be841c00
    s_add_u32 s4, s4, 0x68 ; 8004ff04 00000068
    s_load_dword s0, s[4:5], 0 ; c0020002 00000000
    s_waitcnt lgkmcnt(0) ; bf8cc07f
