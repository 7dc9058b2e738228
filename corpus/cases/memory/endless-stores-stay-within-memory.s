; expect: different
; says: never reached
; waveproof: --mcpu gfx900 --live-out none
    global_store_dword v[0:1], v2, off
; after:
.Lagain:
    global_store_dword v[0:1], v2, off
    s_branch .Lagain
