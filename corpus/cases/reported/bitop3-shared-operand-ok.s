; An intermediate value is used twice and the truth table is right.
; expect: equivalent
; waveproof: --mcpu gfx950 --wave 64 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_xor_b32_e32 v0, v0, v2
    v_bfi_b32 v0, v1, 0, v0
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_bitop3_b32 v0, v0, v2, v1 bitop3:0x14
    s_setpc_b64 s[30:31]
