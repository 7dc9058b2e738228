; Over level data, a sum is a counter too.
; expect: unknown
; says: counters of this loop
; command: check --trials 256 --no-prove
; waveproof: --mcpu gfx900 --live-out s2 --assume 's4 % 4 == 0'
    s_mov_b32 s1, 0
    s_mov_b32 s2, 0
again:
    s_lshl_b32 s3, s1, 2
    s_load_dword s3, s[4:5], s3
    s_waitcnt lgkmcnt(0)
    s_and_b32 s3, s3, 0xff
    s_add_u32 s2, s2, s3
    s_add_u32 s1, s1, 1
    s_cmp_lt_u32 s1, s0
    s_cbranch_scc1 again
; after:
    s_mov_b32 s1, 0
    s_mov_b32 s2, 0
again:
    s_lshl_b32 s3, s1, 2
    s_load_dword s3, s[4:5], s3
    s_waitcnt lgkmcnt(0)
    s_and_b32 s3, s3, 0xff
    s_add_u32 s2, s2, s3
    s_and_b32 s2, s2, 0xfffffff
    s_add_u32 s1, s1, 1
    s_cmp_lt_u32 s1, s0
    s_cbranch_scc1 again
