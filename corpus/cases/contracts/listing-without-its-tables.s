; The two tables may differ, and a disassembly shows neither.
; expect: unknown
; says: lacks the data
; waveproof: --mcpu gfx900
0000000000000100 <f>:
    s_getpc_b64 s[4:5]              // 000000000100: BE841C00
    s_load_dword s0, s[4:5], 0x80   // 000000000104: C0020002 00000080
; after:
0000000000000100 <f>:
    s_getpc_b64 s[4:5]              // 000000000100: BE841C00
    s_load_dword s0, s[4:5], 0x80   // 000000000104: C0020002 00000080
