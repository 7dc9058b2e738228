; The caller may have stored to a line that the scalar cache holds.
; expect: unknown
; says: stale line
; command: check --trials 256
; waveproof: --mcpu gfx900
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v0, 0
    s_and_b32 s16, s16, -4
    global_load_dword v0, v0, s[16:17]
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_and_b32 s16, s16, -4
    s_load_dword s4, s[16:17], 0
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v0, s4
    s_setpc_b64 s[30:31]
