; Judging races must take time in proportion to the stores.
; expect: different
; waveproof: --mcpu gfx900
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v3, 0
    s_mov_b32 s4, 0
.L:
    ds_read_b32 v2, v3
    s_waitcnt lgkmcnt(0)
    v_add_u32 v2, 1, v2
    ds_write_b32 v3, v2
    s_add_u32 s4, s4, 1
    s_cmp_lt_u32 s4, 1000
    s_cbranch_scc1 .L
    s_waitcnt lgkmcnt(0)
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v3, 0
    s_mov_b32 s4, 0
.L:
    ds_read_b32 v2, v3
    s_waitcnt lgkmcnt(0)
    v_add_u32 v2, 2, v2
    ds_write_b32 v3, v2
    s_add_u32 s4, s4, 1
    s_cmp_lt_u32 s4, 1000
    s_cbranch_scc1 .L
    s_waitcnt lgkmcnt(0)
    s_setpc_b64 s[30:31]
