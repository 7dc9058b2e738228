; A scalar load ignores the low bits of its address.
; expect: different
; waveproof: --mcpu gfx900 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v0, 0
    global_load_ubyte v0, v0, s[16:17]
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_load_dword s4, s[16:17], 0
    s_waitcnt lgkmcnt(0)
    s_and_b32 s4, s4, 0xff
    v_mov_b32 v0, s4
    s_setpc_b64 s[30:31]
