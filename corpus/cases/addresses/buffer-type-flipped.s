; The descriptor is an input, and then no longer that of a buffer.
; expect: unknown
; says: type
; waveproof: --mcpu gfx1030 --live-out v0
    buffer_load_dword v0, v0, s[4:7], 0 offen
    s_waitcnt vmcnt(0)
; after:
    s_xor_b32 s7, s7, 0x80000000
    buffer_load_dword v0, v0, s[4:7], 0 offen
    s_waitcnt vmcnt(0)
