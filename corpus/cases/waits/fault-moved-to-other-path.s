; A fault on one path excuses none on the other.
; expect: different
; says: in flight
; waveproof: --mcpu gfx900
    s_cbranch_scc0 .Lelse
    ds_read_b32 v1, v0
    s_waitcnt lgkmcnt(0)
    v_not_b32 v1, v1
    s_branch .Lend
.Lelse:
    ds_read_b32 v1, v0
    v_not_b32 v1, v1
.Lend:
    s_waitcnt lgkmcnt(0)
; after:
    s_cbranch_scc0 .Lelse
    ds_read_b32 v1, v0
    v_not_b32 v1, v1
    s_branch .Lend
.Lelse:
    ds_read_b32 v1, v0
    s_waitcnt lgkmcnt(0)
    v_not_b32 v1, v1
.Lend:
    s_waitcnt lgkmcnt(0)
