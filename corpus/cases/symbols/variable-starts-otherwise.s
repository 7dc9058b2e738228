; The first launch finds the file's value.
; expect: different
; says: first value
; command: check --trials 1024
; waveproof: --mcpu gfx900
k:
    s_getpc_b64 s[0:1]
    s_add_u32 s0, s0, t@rel32@lo+4
    s_addc_u32 s1, s1, t@rel32@hi+12
    v_mov_b32 v0, 0
    global_load_dword v1, v0, s[0:1]
    s_waitcnt vmcnt(0)
    s_endpgm
.data
t:
    .long 4
; after:
k:
    s_getpc_b64 s[0:1]
    s_add_u32 s0, s0, t@rel32@lo+4
    s_addc_u32 s1, s1, t@rel32@hi+12
    v_mov_b32 v0, 0
    global_load_dword v1, v0, s[0:1]
    s_waitcnt vmcnt(0)
    s_endpgm
.data
t:
    .long 5
