; The one block that changed takes 2^30 rounds to reach, which only a leap gets past.
; expect: unknown
; says: counters of this loop
; command: check --trials 256 --no-prove
; waveproof: --mcpu gfx900 --live-out s0
    s_mov_b32 s1, 0
.Lnext:
    s_add_u32 s1, s1, 1
    s_cmp_eq_u32 s1, 0x40000000
    s_cbranch_scc0 .Lusual
    s_mov_b32 s0, 1
.Lusual:
    s_cmp_lt_u32 s1, s2
    s_cbranch_scc1 .Lnext
; after:
    s_mov_b32 s1, 0
.Lnext:
    s_add_u32 s1, s1, 1
    s_cmp_eq_u32 s1, 0x40000000
    s_cbranch_scc0 .Lusual
    s_mov_b32 s0, 2
.Lusual:
    s_cmp_lt_u32 s1, s2
    s_cbranch_scc1 .Lnext
