; A divergent if, with and without control flow.
; expect: proved
; waveproof: --mcpu gfx1100 --wave 32 --live-out v0,exec
    v_cmp_gt_i32 vcc_lo, 0, v0
    s_and_saveexec_b32 s0, vcc_lo
    s_cbranch_execz .Ldone
    v_sub_nc_u32 v0, 0, v0
.Ldone:
    s_or_b32 exec_lo, exec_lo, s0
; after:
    v_sub_nc_u32 v1, 0, v0
    v_max_i32 v0, v0, v1
