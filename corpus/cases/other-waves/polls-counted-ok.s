; The same count, by a subtraction.
; expect: equivalent
; command: check --trials 256
; waveproof: --mcpu gfx900 --live-out v3 --assume 'exec == 1'
    v_mov_b32 v3, 0
again:
    global_load_dword v2, v[0:1], off glc
    v_add_u32 v3, 1, v3
    s_waitcnt vmcnt(0)
    v_cmp_eq_u32 vcc, 0, v2
    s_cbranch_vccnz again
; after:
    v_mov_b32 v3, 0
again:
    global_load_dword v2, v[0:1], off glc
    v_subrev_u32 v3, -1, v3
    s_waitcnt vmcnt(0)
    v_cmp_eq_u32 vcc, 0, v2
    s_cbranch_vccnz again
