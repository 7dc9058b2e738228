; The wait may be a release, and then the flag now comes first.
; expect: unknown
; says: --ir
; command: check --trials 512
; waveproof: --mcpu gfx1030
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v4, 1
    global_store_dword v[0:1], v4, off
    s_waitcnt_vscnt null, 0
    global_store_dword v[0:1], v4, off offset:4
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v4, 1
    global_store_dword v[0:1], v4, off offset:4
    s_waitcnt_vscnt null, 0
    global_store_dword v[0:1], v4, off
    s_setpc_b64 s[30:31]
