; The wait has to come after the write-back.
; expect: different
; says: buffer_wbl2
; command: check --trials 512
; waveproof: --mcpu gfx942
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v4, 1
    global_store_dword v[0:1], v4, off
    buffer_wbl2 sc1
    s_waitcnt vmcnt(0)
    global_store_dword v[2:3], v4, off sc1
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v4, 1
    global_store_dword v[0:1], v4, off
    s_waitcnt vmcnt(0)
    buffer_wbl2 sc1
    global_store_dword v[2:3], v4, off sc1
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
