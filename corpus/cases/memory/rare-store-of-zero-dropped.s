; expect: different
; waveproof: --mcpu gfx900 --live-out none
    s_mul_i32 s0, s0, 59
    s_cmp_eq_u32 s0, 0x12345679
    s_cbranch_scc0 .Ldone
    v_mov_b32 v2, 0
    global_store_dword v[0:1], v2, off
.Ldone:
    s_nop 0
; after:
    s_nop 0
