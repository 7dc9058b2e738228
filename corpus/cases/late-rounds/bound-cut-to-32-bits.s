; AFTER ends 2^32 rounds early. BEFORE never ends in time on such an input.
; expect: unknown
; says: counters of this loop
; command: check --trials 256 --no-prove
; waveproof: --mcpu gfx900 --live-out s2 --assume 's0 != 0'
    s_mov_b64 s[4:5], 0
    s_mov_b32 s2, 0
again:
    s_mul_i32 s2, s2, 3
    s_xor_b32 s2, s2, s4
    s_add_u32 s4, s4, 1
    s_addc_u32 s5, s5, 0
    s_cmp_lg_u64 s[4:5], s[0:1]
    s_cbranch_scc1 again
; after:
    s_mov_b64 s[4:5], 0
    s_mov_b32 s2, 0
again:
    s_mul_i32 s2, s2, 3
    s_xor_b32 s2, s2, s4
    s_add_u32 s4, s4, 1
    s_addc_u32 s5, s5, 0
    s_cmp_lg_u32 s4, s0
    s_cbranch_scc1 again
