; An acquire has to drop the lines that it may find stale.
; expect: unknown
; says: lacks a cache instruction
; command: check --trials 1024
; waveproof: --mcpu gfx900
    buffer_wbinvl1_vol
    global_load_dword v2, v[0:1], off
    s_waitcnt vmcnt(0)
; after:
    s_nop 0
    global_load_dword v2, v[0:1], off
    s_waitcnt vmcnt(0)
