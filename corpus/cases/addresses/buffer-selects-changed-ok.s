; An untyped load takes neither the channel selects nor a valid format.
; expect: proved
; waveproof: --mcpu gfx1030 --live-out v0
    s_mov_b32 s7, 0x31016000
    buffer_load_dword v0, v0, s[4:7], 0 offen
    s_waitcnt vmcnt(0)
; after:
    s_mov_b32 s7, 0x31014fac
    buffer_load_dword v0, v0, s[4:7], 0 offen
    s_waitcnt vmcnt(0)
