; The bounds check may drop the store.
; expect: unknown
; says: scratch bounds
; waveproof: --mcpu gfx803 --live-out none
    s_mov_b32 s0, 0
    s_mov_b32 s1, 0x80000000
    s_mov_b32 s2, -1
    s_mov_b32 s3, 0xe80000
    buffer_store_dword v0, off, s[0:3], 0
; after:
    s_mov_b32 s0, 0
    s_mov_b32 s1, 0x80000000
    s_mov_b32 s2, 0
    s_mov_b32 s3, 0xe80000
    buffer_store_dword v0, off, s[0:3], 0
