; The callee's arguments differ, and they are no result of a return.
; expect: unknown
; says: tail call
; waveproof: --mcpu gfx900 --live-out v0
f:
    v_mov_b32 v1, 1
    s_setpc_b64 s[16:17]
; after:
f:
    v_mov_b32 v1, 2
    s_setpc_b64 s[16:17]
