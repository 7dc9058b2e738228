; Lanes 32 apart then share each word.
; expect: different
; says: fewer lanes
; waveproof: --mcpu gfx900 --live-out none
    s_mov_b32 s0, 0
    s_mov_b32 s1, 0x80000000
    s_mov_b32 s2, -1
    s_mov_b32 s3, 0xe00000
    buffer_store_dword v0, off, s[0:3], 0
; after:
    s_mov_b32 s0, 0
    s_mov_b32 s1, 0x80000000
    s_mov_b32 s2, -1
    s_mov_b32 s3, 0xc00000
    buffer_store_dword v0, off, s[0:3], 0
