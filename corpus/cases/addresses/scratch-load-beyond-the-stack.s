; The value is dead, but the page may not be mapped.
; expect: unknown
; says: beyond the stack
; waveproof: --mcpu gfx1100 --live-out v0
f:
    v_mov_b32 v0, 1
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
; after:
f:
    scratch_load_b32 v1, v1, off
    v_mov_b32 v0, 1
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
