; Only an array whose sum is just 1000 shows it.
; expect: different
; waveproof: --mcpu gfx900 --live-out s8
    s_mov_b32 s4, 0
    s_mov_b32 s8, 0
.Lloop:
    s_load_dword s5, s[0:1], 0
    s_waitcnt lgkmcnt(0)
    s_add_u32 s8, s8, s5
    s_add_u32 s0, s0, 4
    s_addc_u32 s1, s1, 0
    s_add_u32 s4, s4, 1
    s_cmpk_lt_u32 s4, 0x1000
    s_cbranch_scc1 .Lloop
    s_cmpk_lt_u32 s8, 1000
    s_cselect_b32 s8, 1, 0
; after:
    s_mov_b32 s4, 0
    s_mov_b32 s8, 0
.Lloop:
    s_load_dword s5, s[0:1], 0
    s_waitcnt lgkmcnt(0)
    s_add_u32 s8, s8, s5
    s_add_u32 s0, s0, 4
    s_addc_u32 s1, s1, 0
    s_add_u32 s4, s4, 1
    s_cmpk_lt_u32 s4, 0x1000
    s_cbranch_scc1 .Lloop
    s_cmpk_le_u32 s8, 1000
    s_cselect_b32 s8, 1, 0
