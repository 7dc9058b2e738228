; The values agree, but AFTER reads through a null pointer.
; expect: different
; says: the page of
; waveproof: --mcpu gfx900 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v2, 0
    v_cmp_ne_u64 vcc, 0, v[0:1]
    s_and_saveexec_b64 s[4:5], vcc
    global_load_dword v2, v[0:1], off
    s_or_b64 exec, exec, s[4:5]
    s_waitcnt vmcnt(0)
    v_mov_b32 v0, v2
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_cmp_ne_u64 vcc, 0, v[0:1]
    global_load_dword v2, v[0:1], off
    s_waitcnt vmcnt(0)
    v_cndmask_b32 v0, 0, v2, vcc
    s_setpc_b64 s[30:31]
