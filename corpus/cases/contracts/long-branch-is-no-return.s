; The program runs off its end, so it is a snippet and s2 is observed.
; expect: different
; says: s2
; waveproof: --mcpu gfx900 --dead s[0:1],scc
    s_getpc_b64 s[0:1]
.Lpost:
    s_add_u32 s0, s0, (.Lfar-.Lpost)&4294967295
    s_addc_u32 s1, s1, (.Lfar-.Lpost)>>32
    s_setpc_b64 s[0:1]
    s_mov_b32 s2, 1
.Lfar:
    s_nop 0
; after:
    s_mov_b32 s2, 1
