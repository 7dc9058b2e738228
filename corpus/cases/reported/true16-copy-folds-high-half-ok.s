; Reading the upper half directly is the same as shifting it down first.
; expect: equivalent
; waveproof: --mcpu gfx1100 --wave 32 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_bfi_b32 v3, 0x7fff7fff, v0, v1
    v_lshrrev_b32_e32 v3, 16, v3
    v_pack_b32_f16 v0, v3.l, v2.l
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_bfi_b32 v3, 0x7fff7fff, v0, v1
    v_pack_b32_f16 v0, v3.h, v2.l
    s_setpc_b64 s[30:31]
