; Data ends the loop, mostly soon. AFTER also gives up after 500 rounds.
; expect: unknown
; says: counters of this loop
; command: check --trials 256 --no-prove
; waveproof: --mcpu gfx900 --live-out s2
    s_mov_b32 s3, 0
again:
    s_lshr_b32 s4, s0, 1
    s_mul_i32 s0, s0, 3
    s_add_u32 s0, s0, 1
    s_add_u32 s2, s2, s4
    s_and_b32 s4, s0, 0x30
    s_cbranch_scc1 again
done:
; after:
    s_mov_b32 s3, 0
again:
    s_lshr_b32 s4, s0, 1
    s_mul_i32 s0, s0, 3
    s_add_u32 s0, s0, 1
    s_add_u32 s2, s2, s4
    s_add_u32 s3, s3, 1
    s_cmp_eq_u32 s3, 500
    s_cbranch_scc1 done
    s_and_b32 s4, s0, 0x30
    s_cbranch_scc1 again
done:
