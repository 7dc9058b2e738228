; A swap that fails in the upper word alone is taken for a success.
; expect: unknown
; command: check --trials 256
; waveproof: --mcpu gfx900 --live-out none --assume 'exec == 1'
    global_load_dwordx2 v[4:5], v[0:1], off
again:
    s_waitcnt vmcnt(0)
    v_mul_lo_u32 v2, v4, v8
    v_mul_lo_u32 v3, v5, v8
    global_atomic_cmpswap_x2 v[6:7], v[0:1], v[2:5], off glc
    s_waitcnt vmcnt(0)
    v_cmp_ne_u64 vcc, v[6:7], v[4:5]
    v_mov_b32 v4, v6
    v_mov_b32 v5, v7
    s_cbranch_vccnz again
; after:
    global_load_dwordx2 v[4:5], v[0:1], off
again:
    s_waitcnt vmcnt(0)
    v_mul_lo_u32 v2, v4, v8
    v_mul_lo_u32 v3, v5, v8
    global_atomic_cmpswap_x2 v[6:7], v[0:1], v[2:5], off glc
    s_waitcnt vmcnt(0)
    v_cmp_ne_u32 vcc, v6, v4
    v_mov_b32 v4, v6
    v_mov_b32 v5, v7
    s_cbranch_vccnz again
