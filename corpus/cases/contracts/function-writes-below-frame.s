; expect: different
; says: scratch[
; waveproof: --mcpu gfx1100
f:
    scratch_store_b32 off, v1, s32 offset:4
    s_setpc_b64 s[30:31]
; after:
f:
    scratch_store_b32 off, v1, s32 offset:-4
    s_setpc_b64 s[30:31]
