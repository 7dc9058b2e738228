; SDWA extracts the byte itself.
; expect: proved
; waveproof: --mcpu gfx900 --wave 64 --live-out v0
    v_bfe_u32 v3, v1, 8, 8
    v_add_u32 v0, v3, v2
; after:
    v_add_u32_sdwa v0, v1, v2 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_1 src1_sel:DWORD
