; Only the solver finds the arguments that need the wait, and its input must have a valid dispatch.
; expect: different
; says: the global_store_dword at
; command: check --trials 256
; waveproof: --mcpu gfx1030
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %n, i32 %m)  {
e:
%t = call i32 @llvm.amdgcn.workitem.id.x()
%w = icmp eq i32 %n, 12345
br i1 %w, label %a, label %b
a:
store i32 %n, ptr addrspace(1) %p
br label %b
b:
%x = icmp eq i32 %m, 54321
br i1 %x, label %c, label %d
c:
store atomic i32 1, ptr addrspace(1) %q syncscope("agent") release, align 4
br label %d
d:
ret void
}
; after:
.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
    .amdhsa_code_object_version 6
    .text
    .globl    k
    .p2align    8
    .type    k,@function
k:
    s_clause 0x1
    s_load_dwordx2 s[4:5], s[8:9], 0x10
    s_load_dwordx4 s[0:3], s[8:9], 0x0
    s_waitcnt lgkmcnt(0)
    s_cmpk_lg_i32 s4, 0x3039
    s_cbranch_scc0 .LBB0_3
    s_cmpk_lg_u32 s5, 0xd431
    s_cbranch_scc0 .LBB0_4
.LBB0_2:
    s_endpgm
.LBB0_3:
    v_mov_b32_e32 v0, 0
    v_mov_b32_e32 v1, s4
    global_store_dword v0, v1, s[0:1]
    s_cmpk_lg_u32 s5, 0xd431
    s_cbranch_scc1 .LBB0_2
.LBB0_4:
    v_mov_b32_e32 v0, 0
    v_mov_b32_e32 v1, 1
    global_store_dword v0, v1, s[2:3]
    s_endpgm
    .section    .rodata,"a",@progbits
    .p2align    6, 0x0
    .amdhsa_kernel k
        .amdhsa_kernarg_size 280
        .amdhsa_user_sgpr_count 14
        .amdhsa_user_sgpr_private_segment_buffer 1
        .amdhsa_user_sgpr_dispatch_ptr 1
        .amdhsa_user_sgpr_queue_ptr 1
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_user_sgpr_dispatch_id 1
        .amdhsa_user_sgpr_flat_scratch_init 1
        .amdhsa_wavefront_size32 1
        .amdhsa_system_sgpr_workgroup_id_x 1
        .amdhsa_system_sgpr_workgroup_id_y 1
        .amdhsa_system_sgpr_workgroup_id_z 1
        .amdhsa_system_vgpr_workitem_id 2
        .amdhsa_next_free_vgpr 2
        .amdhsa_next_free_sgpr 10
        .amdhsa_float_denorm_mode_32 3
        .amdhsa_float_denorm_mode_16_64 3
        .amdhsa_dx10_clamp 1
        .amdhsa_ieee_mode 1
        .amdhsa_workgroup_processor_mode 1
    .end_amdhsa_kernel
