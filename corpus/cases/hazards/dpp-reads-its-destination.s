; DPP reads the destination that it may keep.
; expect: different
; says: s_nop
; waveproof: --mcpu gfx900
    v_mov_b32 v1, 0
    s_nop 1
    v_mov_b32_dpp v1, v0 row_shr:1
; after:
    v_mov_b32 v1, 0
    v_mov_b32_dpp v1, v0 row_shr:1
