; Two waves may then draw the same ticket.
; expect: unknown
; says: replaces an atomic
; command: check --trials 1024
; waveproof: --mcpu gfx900 --live-out v3 --assume 'exec == 1'
    global_atomic_add v3, v[0:1], v2, off glc
    s_waitcnt vmcnt(0)
; after:
    global_load_dword v3, v[0:1], off
    s_waitcnt vmcnt(0)
    global_atomic_add v[0:1], v2, off
