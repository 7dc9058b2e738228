; The sum of nothing but -0.0 shows what it started from.
; expect: different
; waveproof: --mcpu gfx900 --live-out v0
    s_mov_b32 s4, 0
    v_mov_b32 v0, 0
.Lloop:
    s_load_dword s5, s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_add_f32 v0, s5, v0
    s_add_u32 s0, s0, 4
    s_addc_u32 s1, s1, 0
    s_add_u32 s4, s4, 1
    s_cmpk_lt_u32 s4, 0x200
    s_cbranch_scc1 .Lloop
; after:
    s_mov_b32 s4, 0
    v_bfrev_b32 v0, 1
.Lloop:
    s_load_dword s5, s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_add_f32 v0, s5, v0
    s_add_u32 s0, s0, 4
    s_addc_u32 s1, s1, 0
    s_add_u32 s4, s4, 1
    s_cmpk_lt_u32 s4, 0x200
    s_cbranch_scc1 .Lloop
