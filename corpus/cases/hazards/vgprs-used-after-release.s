; The VGPRs are gone once the message is sent.
; expect: different
; waveproof: --mcpu gfx1100
    v_mov_b32 v1, 3
    global_store_b32 v0, v1, s[0:1]
    s_nop 0
    s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
    s_endpgm
; after:
    s_nop 0
    s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
    v_mov_b32 v1, 3
    global_store_b32 v0, v1, s[0:1]
    s_endpgm
