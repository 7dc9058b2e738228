; Every wave stores to this word, and another may see the 0.
; expect: unknown
; says: never stores there
; command: check --trials 512
; waveproof: --mcpu gfx900
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v0, 0
    v_mov_b32 v1, 1
    global_store_dword v0, v1, s[4:5]
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v0, 0
    v_mov_b32 v1, 1
    global_store_dword v0, v0, s[4:5]
    global_store_dword v0, v1, s[4:5]
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
