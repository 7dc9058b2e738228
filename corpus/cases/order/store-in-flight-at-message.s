; The message says that the ring has been written.
; expect: unknown
; says: in flight at this s_sendmsg
; command: check --trials 256
; waveproof: --mcpu gfx900
    buffer_store_dword v0, v4, s[0:3], 0 offen glc slc
    s_waitcnt vmcnt(0)
    s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0)
    s_endpgm
; after:
    buffer_store_dword v0, v4, s[0:3], 0 offen glc slc
    s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0)
    s_endpgm
