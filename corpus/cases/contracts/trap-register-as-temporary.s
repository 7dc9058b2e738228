; Only a trap handler can write one.
; expect: unknown
; says: ttmp
; command: check --trials 1024
; waveproof: --mcpu gfx900 --live-out s0
    s_mov_b32 s2, s1
    s_add_u32 s0, s0, s2
; after:
    s_mov_b32 ttmp4, s1
    s_add_u32 s0, s0, ttmp4
