; Two halves and a word, in falling order, are one 64-bit store.
; expect: proved
; waveproof: --mcpu gfx1030 --live-out v0
    global_store_dword v[0:1], v3, off offset:4
    global_store_short_d16_hi v[0:1], v2, off offset:2
    global_store_short v[0:1], v2, off
; after:
    global_store_dwordx2 v[0:1], v[2:3], off
