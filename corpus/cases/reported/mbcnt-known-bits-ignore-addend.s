; The lane count is assumed to stay below the wave size although it has an addend, so the mask after it is removed.
; expect: different
; waveproof: --mcpu gfx900 --wave 64 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mbcnt_lo_u32_b32 v0, -1, v0
    v_and_b32_e32 v0, 0x3ff, v0
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mbcnt_lo_u32_b32 v0, -1, v0
    s_setpc_b64 s[30:31]
