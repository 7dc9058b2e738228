; The byte-permute combine takes the bytes shifted in by an arithmetic shift for zeros, so the sign fill never reaches
; the OR.
; expect: different
; waveproof: --mcpu gfx900 --wave 64 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_ashrrev_i32_e32 v0, 24, v0
    s_movk_i32 s4, 0xff00
    v_and_or_b32 v0, v1, s4, v0
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_mov_b32 s4, 0x3020107
    v_perm_b32 v0, v0, v1, s4
    s_setpc_b64 s[30:31]
