; Without the wave's offset, all waves share one piece of scratch.
; expect: different
; waveproof: --mcpu gfx900
k:
    s_add_u32 s0, s0, s7
    s_addc_u32 s1, s1, 0
    s_load_dwordx2 s[4:5], s[4:5], 0
    buffer_store_dword v0, off, s[0:3], 0
    buffer_load_dword v1, off, s[0:3], 0
    v_lshlrev_b32 v0, 2, v0
    s_waitcnt vmcnt(0) lgkmcnt(0)
    global_store_dword v0, v1, s[4:5]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_user_sgpr_private_segment_buffer 1
    .amdhsa_system_sgpr_private_segment_wavefront_offset 1
    .amdhsa_private_segment_fixed_size 4
.end_amdhsa_kernel
; after:
k:
    s_load_dwordx2 s[4:5], s[4:5], 0
    buffer_store_dword v0, off, s[0:3], 0
    buffer_load_dword v1, off, s[0:3], 0
    v_lshlrev_b32 v0, 2, v0
    s_waitcnt vmcnt(0) lgkmcnt(0)
    global_store_dword v0, v1, s[4:5]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_user_sgpr_private_segment_buffer 1
    .amdhsa_system_sgpr_private_segment_wavefront_offset 1
    .amdhsa_private_segment_fixed_size 4
.end_amdhsa_kernel
