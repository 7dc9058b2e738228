; One wave sees no change, but others may read the word after the barrier.
; expect: unknown
; says: across a barrier
; command: check --trials 2048
; waveproof: --mcpu gfx900
k:
    s_load_dwordx2 s[0:1], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_lshlrev_b32 v0, 2, v0
    global_store_dword v0, v0, s[0:1]
    s_waitcnt vmcnt(0)
    s_barrier
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
; after:
k:
    s_load_dwordx2 s[0:1], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_lshlrev_b32 v0, 2, v0
    s_barrier
    global_store_dword v0, v0, s[0:1]
    s_waitcnt vmcnt(0)
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
