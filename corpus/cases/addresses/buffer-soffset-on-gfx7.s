; On gfx7 the range check goes wrong with an soffset.
; expect: different
; waveproof: --mcpu gfx700 --assume 's1 < 0x10000 && v1 < 0x10000 && (s3 & 0x800000) == 0'
    buffer_load_dword v0, v1, s[0:3], 0 offen offset:16
    s_waitcnt vmcnt(0)
; after:
    buffer_load_dword v0, v1, s[0:3], 16 offen
    s_waitcnt vmcnt(0)
