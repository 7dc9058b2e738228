; Filtering random inputs would leave no trial.
; expect: different
; waveproof: --mcpu gfx900 --live-out s2 --assume 's0 + s1 == 0x12345678 && (s1 >> 8 & 0xff) == 0x5a'
    s_add_u32 s2, s0, s1
; after:
    s_mov_b32 s2, 0x12345679
