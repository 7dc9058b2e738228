; On gfx9 a kernel must set FLAT_SCRATCH before it uses scratch.
; expect: different
; waveproof: --mcpu gfx900
k:
    s_add_u32 flat_scratch_lo, s2, s5
    s_addc_u32 flat_scratch_hi, s3, 0
    s_load_dwordx2 s[0:1], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    s_mov_b32 s2, 0
    scratch_store_dword off, v0, s2
    scratch_load_dword v1, off, s2
    v_lshlrev_b32 v0, 2, v0
    s_waitcnt vmcnt(0)
    global_store_dword v0, v1, s[0:1]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_user_sgpr_flat_scratch_init 1
    .amdhsa_system_sgpr_private_segment_wavefront_offset 1
    .amdhsa_private_segment_fixed_size 4
.end_amdhsa_kernel
; after:
k:
    s_load_dwordx2 s[0:1], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    s_mov_b32 s2, 0
    scratch_store_dword off, v0, s2
    scratch_load_dword v1, off, s2
    v_lshlrev_b32 v0, 2, v0
    s_waitcnt vmcnt(0)
    global_store_dword v0, v1, s[0:1]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_user_sgpr_flat_scratch_init 1
    .amdhsa_system_sgpr_private_segment_wavefront_offset 1
    .amdhsa_private_segment_fixed_size 4
.end_amdhsa_kernel
