; Only five bits of the amount count.
; expect: proved
; waveproof: --mcpu gfx900 --wave 64 --live-out v0
    v_and_b32 v1, 31, v1
    v_lshlrev_b32 v0, v1, v0
; after:
    v_lshlrev_b32 v0, v1, v0
