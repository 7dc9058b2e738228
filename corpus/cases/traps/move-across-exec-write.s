; The move runs under another mask.
; expect: different
; waveproof: --mcpu gfx900 --wave 64
    v_mov_b32 v0, 1
    s_and_saveexec_b64 s[0:1], vcc
; after:
    s_and_saveexec_b64 s[0:1], vcc
    v_mov_b32 v0, 1
