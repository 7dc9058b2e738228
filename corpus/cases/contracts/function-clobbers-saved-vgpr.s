; v40 is callee-saved; v48 is not.
; expect: different
; says: v40
; waveproof: --mcpu gfx1100
f:
    v_not_b32 v48, v0
    v_add_nc_u32 v0, v0, v48
    s_setpc_b64 s[30:31]
; after:
f:
    v_not_b32 v40, v0
    v_add_nc_u32 v0, v0, v40
    s_setpc_b64 s[30:31]
