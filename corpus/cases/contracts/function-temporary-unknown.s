; Without a signature, v1 may be a result or a temporary.
; expect: unknown
; says: v1 differs, but may be a temporary
; waveproof: --mcpu gfx1100
f:
    v_not_b32 v1, v0
    v_not_b32 v0, v1
    s_setpc_b64 s[30:31]
; after:
f:
    s_setpc_b64 s[30:31]
