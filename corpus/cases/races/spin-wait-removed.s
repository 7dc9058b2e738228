; BEFORE ends at once on every input on which one wave ends it.
; expect: unknown
; says: may wait in a loop
; command: check --trials 1024
; waveproof: --mcpu gfx900 --live-out none
.Lwait:
    global_load_dword v2, v[0:1], off glc
    s_waitcnt vmcnt(0)
    v_cmp_eq_u32 vcc, 0, v2
    s_cbranch_vccnz .Lwait
; after:
.Lwait:
    global_load_dword v2, v[0:1], off glc
    s_waitcnt vmcnt(0)
    v_cmp_eq_u32 vcc, 0, v2
