; The segment may end a page.
; expect: unknown
; says: past their end
; command: check --trials 1024
; waveproof: --mcpu gfx900
k:
    s_load_dwordx2 s[0:1], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v0, 0
    global_store_dword v0, v0, s[0:1]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_kernarg_size 8
.end_amdhsa_kernel
; after:
k:
    s_load_dword s4, s[0:1], 0x40
    s_waitcnt lgkmcnt(0)
    s_load_dwordx2 s[0:1], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v0, 0
    global_store_dword v0, v0, s[0:1]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_kernarg_size 8
.end_amdhsa_kernel
