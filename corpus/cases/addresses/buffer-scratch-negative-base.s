; Before gfx9 a negative base fails the range check, whatever the offset.
; expect: different
; waveproof: --mcpu gfx803
    s_waitcnt 0
    v_add_u32 v0, vcc, 16, v0
    buffer_load_dword v0, v0, s[0:3], 0 offen
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
; after:
    s_waitcnt 0
    buffer_load_dword v0, v0, s[0:3], 0 offen offset:16
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
