; On gfx12 the top of ttmp7 holds the group's z only if that is enabled.
; expect: different
; waveproof: --mcpu gfx1200
k:
    s_load_b64 s[0:1], s[0:1], 0
    s_lshr_b32 s2, ttmp7, 16
    v_mov_b32 v0, 0
    v_mov_b32 v1, s2
    s_wait_kmcnt 0
    global_store_b32 v0, v1, s[0:1]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_wavefront_size32 1
    .amdhsa_system_sgpr_workgroup_id_y 1
    .amdhsa_system_sgpr_workgroup_id_z 1
.end_amdhsa_kernel
; after:
k:
    s_load_b64 s[0:1], s[0:1], 0
    s_lshr_b32 s2, ttmp7, 16
    v_mov_b32 v0, 0
    v_mov_b32 v1, s2
    s_wait_kmcnt 0
    global_store_b32 v0, v1, s[0:1]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_wavefront_size32 1
    .amdhsa_system_sgpr_workgroup_id_y 1
    .amdhsa_system_sgpr_workgroup_id_z 0
.end_amdhsa_kernel
