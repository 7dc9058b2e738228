; Each word would be split between two elements.
; expect: unknown
; says: element size
; waveproof: --mcpu gfx803 --live-out none
    s_mov_b32 s0, 0
    s_mov_b32 s1, 0x80000000
    s_mov_b32 s2, -1
    s_mov_b32 s3, 0xe80000
    buffer_store_dword v0, off, s[0:3], 0
; after:
    s_mov_b32 s0, 0
    s_mov_b32 s1, 0x80000000
    s_mov_b32 s2, -1
    s_mov_b32 s3, 0xe00000
    buffer_store_dword v0, off, s[0:3], 0
