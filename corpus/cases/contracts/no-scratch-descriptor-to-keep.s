; BEFORE takes s1 as a temporary, so it was built to reach scratch without s[0:3].
; expect: proved
; waveproof: --mcpu gfx900 --live-out v0
f:
    s_waitcnt 0
    s_mov_b32 s1, 5
    v_mov_b32 v0, s1
    s_setpc_b64 s[30:31]
; after:
f:
    s_waitcnt 0
    s_mov_b32 s0, 5
    v_mov_b32 v0, s0
    s_setpc_b64 s[30:31]
