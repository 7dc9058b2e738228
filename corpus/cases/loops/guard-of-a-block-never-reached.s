; The block is the same, but not what leads to it.
; expect: unknown
; says: no trial ran this block
; command: check --trials 256
; waveproof: --mcpu gfx900 --live-out s8
    s_mov_b32 s4, 0
    s_mov_b32 s8, 0
    s_mov_b32 s6, 0
.Lloop:
    s_load_dword s5, s[0:1], 0
    s_waitcnt lgkmcnt(0)
    s_mul_i32 s7, s4, s4
    s_cmp_eq_u32 s7, s5
    s_addc_u32 s6, s6, 0
    s_cmpk_lg_u32 s6, 256
    s_cbranch_scc1 .Lnext
    s_mov_b32 s8, 1
.Lnext:
    s_add_u32 s0, s0, 4
    s_addc_u32 s1, s1, 0
    s_add_u32 s4, s4, 1
    s_cmp_lt_u32 s4, s2
    s_cbranch_scc1 .Lloop
; after:
    s_mov_b32 s4, 0
    s_mov_b32 s8, 0
    s_mov_b32 s6, 0
.Lloop:
    s_load_dword s5, s[0:1], 0
    s_waitcnt lgkmcnt(0)
    s_mul_i32 s7, s4, s4
    s_cmp_eq_u32 s7, s5
    s_addc_u32 s6, s6, 0
    s_cmpk_lg_u32 s6, 257
    s_cbranch_scc1 .Lnext
    s_mov_b32 s8, 1
.Lnext:
    s_add_u32 s0, s0, 4
    s_addc_u32 s1, s1, 0
    s_add_u32 s4, s4, 1
    s_cmp_lt_u32 s4, s2
    s_cbranch_scc1 .Lloop
