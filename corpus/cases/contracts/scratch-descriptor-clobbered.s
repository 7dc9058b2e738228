; The caller goes on reaching scratch through s[0:3].
; expect: different
; says: s0
; waveproof: --mcpu gfx900 --live-out v0
f:
    s_waitcnt 0
    s_mov_b32 s4, 5
    v_mov_b32 v0, s4
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt 0
    s_mov_b32 s0, 5
    v_mov_b32 v0, s0
    s_setpc_b64 s[30:31]
