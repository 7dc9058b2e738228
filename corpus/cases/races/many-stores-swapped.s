; Hundreds of stores that each meet a neighbour must be judged quickly, and in program order.
; expect: different
; waveproof: --mcpu gfx900
    v_mbcnt_lo_u32_b32 v0, -1, 0
    v_mbcnt_hi_u32_b32 v0, -1, v0
    v_lshlrev_b32 v0, 2, v0
    s_mov_b32 s4, 0
.L:
    global_store_dword v0, v1, s[0:1]
    global_store_dword v0, v2, s[0:1] offset:4
    v_add_u32 v0, 512, v0
    s_add_u32 s4, s4, 1
    s_cmp_lt_u32 s4, 100
    s_cbranch_scc1 .L
    s_endpgm
; after:
    v_mbcnt_lo_u32_b32 v0, -1, 0
    v_mbcnt_hi_u32_b32 v0, -1, v0
    v_lshlrev_b32 v0, 2, v0
    s_mov_b32 s4, 0
.L:
    global_store_dword v0, v2, s[0:1] offset:4
    global_store_dword v0, v1, s[0:1]
    v_add_u32 v0, 512, v0
    s_add_u32 s4, s4, 1
    s_cmp_lt_u32 s4, 100
    s_cbranch_scc1 .L
    s_endpgm
