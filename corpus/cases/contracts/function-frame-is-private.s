; A spill through the scratch descriptor leaves nothing that the caller may look at.
; expect: equivalent
; waveproof: --mcpu gfx900 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    buffer_store_dword v1, off, s[0:3], s32 offset:4
    buffer_load_dword v0, off, s[0:3], s32 offset:4
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v0, v1
    s_setpc_b64 s[30:31]
