; A logical shift does fill with zeros, so one byte permute is the same as the shift, mask and OR.
; expect: equivalent
; waveproof: --mcpu gfx900 --wave 64 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_lshrrev_b32_e32 v0, 24, v0
    v_mov_b32_e32 v2, 0xffffff00
    v_and_or_b32 v0, v1, v2, v0
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_mov_b32 s4, 0x7060503
    v_perm_b32 v0, v1, v0, s4
    s_setpc_b64 s[30:31]
