; Another wave may see half of the store.
; expect: unknown
; says: only a part of an atomic
; command: check --trials 256
; waveproof: --mcpu gfx942
    global_store_dwordx2 v[0:1], v[2:3], off sc1
; after:
    global_store_dword v[0:1], v2, off sc1
    global_store_dword v[0:1], v3, off offset:4 sc1
