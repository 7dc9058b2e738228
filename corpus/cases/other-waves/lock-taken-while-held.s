; The second try compares with what the first one found.
; expect: unknown
; command: check --trials 256
; waveproof: --mcpu gfx900 --live-out none --assume 'exec == 1'
    v_mov_b32 v2, 1
    v_mov_b32 v3, 0
again:
    global_atomic_cmpswap v4, v[0:1], v[2:3], off glc
    s_waitcnt vmcnt(0)
    v_cmp_ne_u32 vcc, v4, v3
    s_cbranch_vccnz again
; after:
    v_mov_b32 v2, 1
    v_mov_b32 v3, 0
again:
    global_atomic_cmpswap v4, v[0:1], v[2:3], off glc
    s_waitcnt vmcnt(0)
    v_cmp_ne_u32 vcc, v4, v3
    v_mov_b32 v3, v4
    s_cbranch_vccnz again
