; After the position, pixel waves may read the attributes.
; expect: unknown
; says: in flight at this exp
; command: check --trials 256
; waveproof: --mcpu gfx1100
    buffer_store_b128 v[0:3], v4, s[0:3], 0 idxen glc
    s_waitcnt_vscnt null, 0
    exp pos0 v0,v1,v2,v3 done
    s_endpgm
; after:
    exp pos0 v0,v1,v2,v3 done
    buffer_store_b128 v[0:3], v4, s[0:3], 0 idxen glc
    s_waitcnt_vscnt null, 0
    s_endpgm
