; The first load shows that the whole buffer is there.
; expect: proved
; waveproof: --mcpu gfx900 --live-out s0
    s_buffer_load_dword s1, s[4:7], 0x4000
    s_cmp_eq_u32 s9, 0
    s_cbranch_scc1 .Lend
    s_buffer_load_dword s8, s[4:7], 0
    s_waitcnt lgkmcnt(0)
    s_mov_b32 s0, s8
.Lend:
; after:
    s_buffer_load_dword s1, s[4:7], 0x4000
    s_buffer_load_dword s8, s[4:7], 0
    s_waitcnt lgkmcnt(0)
    s_cmp_eq_u32 s9, 0
    s_cbranch_scc1 .Lend
    s_mov_b32 s0, s8
.Lend:
