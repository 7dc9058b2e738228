; Whether any lane meets a condition, spelled in two ways.
; expect: proved
; waveproof: --mcpu gfx900 --live-out scc
    v_cmp_gt_u32 vcc, 8, v0
    s_cmp_lg_u64 vcc, 0
; after:
    v_cmp_le_u32 vcc, 8, v0
    s_andn2_b64 vcc, exec, vcc
