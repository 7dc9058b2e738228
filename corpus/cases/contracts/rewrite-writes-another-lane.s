; The source's own writelane does not excuse a second one.
; expect: different
; says: v5 in inactive lane
; waveproof: --mcpu gfx900 --live-out v0
f:
    v_writelane_b32 v0, s16, 1
    s_setpc_b64 s[30:31]
; after:
f:
    v_writelane_b32 v0, s16, 1
    v_writelane_b32 v5, s17, 3
    s_setpc_b64 s[30:31]
