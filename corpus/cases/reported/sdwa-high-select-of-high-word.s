; The upper word of a value already shifted down by 16 is zero, but the two equal selections are merged into one.
; expect: different
; waveproof: --mcpu gfx900 --wave 64 --live-out v0
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_lshrrev_b32_e32 v2, 16, v0
    v_xor_b32_sdwa v0, v2, v1 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_1 src1_sel:DWORD
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_xor_b32_sdwa v0, v0, v1 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_1 src1_sel:DWORD
    s_setpc_b64 s[30:31]
