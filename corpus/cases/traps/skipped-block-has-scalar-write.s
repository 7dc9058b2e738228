; Scalar instructions run even when no lane is active.
; expect: different
; waveproof: --mcpu gfx1100 --wave 32 --live-out v0,s1,exec
    s_and_saveexec_b32 s0, vcc_lo
    s_cbranch_execz .Ldone
    s_mov_b32 s1, 3
    v_mov_b32 v0, s1
.Ldone:
    s_or_b32 exec_lo, exec_lo, s0
; after:
    s_and_saveexec_b32 s0, vcc_lo
    s_mov_b32 s1, 3
    v_mov_b32 v0, s1
    s_or_b32 exec_lo, exec_lo, s0
