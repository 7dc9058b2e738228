; Once v1 is dead, nothing differs.
; expect: equivalent
; waveproof: --mcpu gfx1100 --dead v1
f:
    v_not_b32 v1, v0
    v_not_b32 v0, v1
    s_setpc_b64 s[30:31]
; after:
f:
    s_setpc_b64 s[30:31]
