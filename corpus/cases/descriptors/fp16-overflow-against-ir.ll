; The IR's fmul overflows to infinity, whatever the descriptor asks for.
; expect: different
; says: 0x00007bff
; waveproof: --mcpu gfx900
define amdgpu_kernel void @k(ptr addrspace(1) %p, half %a) {
  %y = fmul half %a, %a
  store half %y, ptr addrspace(1) %p
  ret void
}
; after:
k:
    s_load_dwordx4 s[0:3], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v0, 0
    v_mul_f16_e64 v1, s2, s2
    global_store_short v0, v1, s[0:1]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_fp16_overflow 1
.end_amdhsa_kernel
