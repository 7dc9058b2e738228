; The two arms of a divergent branch may run in either order, and with them their lanes' atomics.
; expect: equivalent
; waveproof: --mcpu gfx1030 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_cmp_eq_u32 vcc_lo, 0, v3
    s_and_saveexec_b32 s4, vcc_lo
    global_atomic_add v0, v[0:1], v2, off glc
    s_waitcnt vmcnt(0)
    s_xor_b32 exec_lo, exec_lo, s4
    global_atomic_add v0, v[0:1], v2, off glc
    s_mov_b32 exec_lo, s4
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_atomic_add v0, v[0:1], v2, off glc
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
