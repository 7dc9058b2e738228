; The message says that the data is there.
; expect: unknown
; says: a message
; command: check --trials 1024
; waveproof: --mcpu gfx900
    global_store_dword v[0:1], v2, off
    s_waitcnt vmcnt(0)
    s_sendmsg sendmsg(MSG_INTERRUPT)
; after:
    s_sendmsg sendmsg(MSG_INTERRUPT)
    global_store_dword v[0:1], v2, off
    s_waitcnt vmcnt(0)
