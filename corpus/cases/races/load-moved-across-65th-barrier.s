; The 65th barrier counts as much as the first.
; expect: different
; waveproof: --mcpu gfx900
    s_mov_b32 s8, 0
.L:
    s_barrier
    s_add_i32 s8, s8, 1
    s_cmp_lt_u32 s8, 64
    s_cbranch_scc1 .L
    s_barrier
    ds_read_b32 v1, v0
    s_waitcnt lgkmcnt(0)
    global_store_dword v0, v1, s[0:1]
    s_endpgm
; after:
    s_mov_b32 s8, 0
.L:
    s_barrier
    s_add_i32 s8, s8, 1
    s_cmp_lt_u32 s8, 64
    s_cbranch_scc1 .L
    ds_read_b32 v1, v0
    s_waitcnt lgkmcnt(0)
    s_barrier
    global_store_dword v0, v1, s[0:1]
    s_endpgm
