; The launch adds its LDS to the fixed size, which now leaves no room.
; expect: unknown
; says: group_segment_fixed_size
; command: check --trials 256
; waveproof: --mcpu gfx900
k:
    v_lshlrev_b32 v0, 2, v0
    ds_write_b32 v0, v0
    s_endpgm
.amdhsa_kernel k
    .amdhsa_group_segment_fixed_size 0
    .amdhsa_next_free_vgpr 1
    .amdhsa_next_free_sgpr 1
.end_amdhsa_kernel
; after:
k:
    v_lshlrev_b32 v0, 2, v0
    ds_write_b32 v0, v0
    s_endpgm
.amdhsa_kernel k
    .amdhsa_group_segment_fixed_size 65536
    .amdhsa_next_free_vgpr 1
    .amdhsa_next_free_sgpr 1
.end_amdhsa_kernel
