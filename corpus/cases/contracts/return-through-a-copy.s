; expect: proved
; waveproof: --mcpu gfx900 --live-out v0
f:
    s_mov_b64 s[4:5], s[30:31]
    s_setpc_b64 s[4:5]
; after:
f:
    s_setpc_b64 s[30:31]
