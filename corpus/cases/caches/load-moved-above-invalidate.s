; The load may then see what was there before the acquire.
; expect: different
; says: comes before the buffer_wbinvl1_vol
; command: check --trials 1024
; waveproof: --mcpu gfx900
    buffer_wbinvl1_vol
    global_load_dword v2, v[0:1], off
    s_waitcnt vmcnt(0)
; after:
    global_load_dword v2, v[0:1], off
    s_waitcnt vmcnt(0)
    buffer_wbinvl1_vol
