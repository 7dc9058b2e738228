; Known bits are taken from the value of the active lanes only, so a whole-wave read of an inactive lane is folded to
; zero.
; expect: different
; waveproof: --mcpu gfx1030 --wave 32 --live-out s0 --assume 'exec != 0'
    v_and_b32_e32 v1, 0x3ff, v0
    s_or_saveexec_b32 s4, -1
    v_cndmask_b32_e64 v2, 0x6e000000, v1, s4
    v_lshrrev_b32_e32 v2, 24, v2
    v_readlane_b32 s0, v2, 9
    s_mov_b32 exec_lo, s4
; after:
    s_mov_b32 s0, 0
