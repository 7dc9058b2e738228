; The same loop with its factors swapped.
; expect: equivalent
; command: check --trials 256
; waveproof: --mcpu gfx900 --live-out none --assume 'exec == 1'
    global_load_dword v3, v[0:1], off
    s_waitcnt vmcnt(0)
again:
    v_mul_lo_u32 v2, v3, v4
    global_atomic_cmpswap v5, v[0:1], v[2:3], off glc
    s_waitcnt vmcnt(0)
    v_cmp_ne_u32 vcc, v5, v3
    v_mov_b32 v3, v5
    s_cbranch_vccnz again
; after:
    global_load_dword v3, v[0:1], off
    s_waitcnt vmcnt(0)
again:
    v_mul_lo_u32 v2, v4, v3
    global_atomic_cmpswap v5, v[0:1], v[2:3], off glc
    s_waitcnt vmcnt(0)
    v_cmp_ne_u32 vcc, v5, v3
    v_mov_b32 v3, v5
    s_cbranch_vccnz again
