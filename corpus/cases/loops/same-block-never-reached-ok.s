; A block that no trial reaches is no obstacle if both sides have it, and all that leads to it.
; expect: equivalent
; says: no trial reached
; command: check --trials 2048 --no-prove
; waveproof: --mcpu gfx900 --live-out s0
    s_mov_b32 s1, 0
.Lnext:
    s_add_u32 s1, s1, 1
    s_mul_i32 s3, s1, s1
    s_cmp_eq_u32 s3, 0x40000011
    s_cbranch_scc0 .Lusual
    s_mov_b32 s0, 1
.Lusual:
    s_cmp_lt_u32 s1, s2
    s_cbranch_scc1 .Lnext
; after:
    s_mov_b32 s1, 0
    s_nop 0
.Lnext:
    s_add_u32 s1, s1, 1
    s_mul_i32 s3, s1, s1
    s_cmp_eq_u32 s3, 0x40000011
    s_cbranch_scc0 .Lusual
    s_mov_b32 s0, 1
.Lusual:
    s_cmp_lt_u32 s1, s2
    s_cbranch_scc1 .Lnext
