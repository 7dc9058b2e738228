; A temporary's inactive lanes belong to the caller.
; expect: different
; says: v35 in inactive lane
; waveproof: --mcpu gfx1100
f:
    v_mov_b32 v0, 1
    s_setpc_b64 s[30:31]
; after:
f:
    s_or_saveexec_b32 s0, -1
    v_mov_b32 v35, 1
    s_mov_b32 exec_lo, s0
    v_mov_b32 v0, v35
    s_setpc_b64 s[30:31]
