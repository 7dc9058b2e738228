; Selectors 4 to 7 pick from the first source, 0 to 3 from the second.
; expect: proved
; waveproof: --mcpu gfx803 --wave 64 --live-out v2
    v_lshlrev_b32 v2, 8, v0
    v_and_b32 v3, 0xff, v1
    v_or_b32 v2, v2, v3
; after:
    s_mov_b32 s4, 0x06050400
    v_perm_b32 v2, v0, v1, s4
