; Hardware takes such a buffer to be unbound.
; expect: unknown
; says: format
; waveproof: --mcpu gfx1030 --live-out v0
    s_mov_b32 s7, 0x31016000
    buffer_load_dword v0, v0, s[4:7], 0 offen
    s_waitcnt vmcnt(0)
; after:
    s_mov_b32 s7, 0x31000000
    buffer_load_dword v0, v0, s[4:7], 0 offen
    s_waitcnt vmcnt(0)
