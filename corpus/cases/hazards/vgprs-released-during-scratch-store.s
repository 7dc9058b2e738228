; Scratch stores must be done when the VGPRs are released.
; expect: different
; waveproof: --mcpu gfx1100
    scratch_store_b32 v0, v2, off
    s_endpgm
; after:
    scratch_store_b32 v0, v2, off
    s_nop 0
    s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
    s_endpgm
