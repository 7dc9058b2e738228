; Without `glc` the load may hit a stale line.
; expect: unknown
; says: cache bits
; command: check --trials 1024
; waveproof: --mcpu gfx900
    global_load_dword v2, v[0:1], off glc
    s_waitcnt vmcnt(0)
; after:
    global_load_dword v2, v[0:1], off
    s_waitcnt vmcnt(0)
