; The wave-wide sum of a constant is folded to the constant instead of the constant times the number of active lanes.
; expect: different
; waveproof: --mcpu gfx1200 --wave 32 --live-out v0
f:
    s_wait_loadcnt_dscnt 0x0
    s_wait_expcnt 0x0
    s_wait_samplecnt 0x0
    s_wait_bvhcnt 0x0
    s_wait_kmcnt 0x0
    s_mov_b32 s0, 9
    s_mov_b32 s1, exec_lo
    s_wait_alu depctr_sa_sdst(0)
    s_bcnt1_i32_b32 s1, s1
    s_wait_alu depctr_sa_sdst(0)
    s_mul_i32 s0, s0, s1
    s_wait_alu depctr_sa_sdst(0)
    v_mov_b32_e32 v0, s0
    s_setpc_b64 s[30:31]
; after:
f:
    s_wait_loadcnt_dscnt 0x0
    s_wait_expcnt 0x0
    s_wait_samplecnt 0x0
    s_wait_bvhcnt 0x0
    s_wait_kmcnt 0x0
    v_mov_b32_e32 v0, 9
    s_setpc_b64 s[30:31]
