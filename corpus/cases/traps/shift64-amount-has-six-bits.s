; A 64-bit shift reads six bits.
; expect: different
; waveproof: --mcpu gfx900 --wave 64 --live-out v[0:1]
    v_and_b32 v2, 31, v2
    v_lshlrev_b64 v[0:1], v2, v[0:1]
; after:
    v_lshlrev_b64 v[0:1], v2, v[0:1]
