f:
.L1: 1:
.Lfunc_end0:
s_cbranch_scc1 1b
s_branch -1
v_add_f32 v0, -|v1|, 1.5e-3 clamp mul:2
v_add_f16 v0.h, v1.l, lit(0x3c00)
v_pk_fma_f16 v0, v1, v2, v3 op_sel:[1,0,1] neg_lo:[0,1,0]
v_mov_b32 v[1+1], sext(v1) dst_sel:WORD_1
v_mov_b32 v0, v1 quad_perm:[0,1,2,3] row_mask:0xf
v_dual_mov_b32 v0, 1 :: v_dual_fmaak_f32 v1, v2, v3, f@abs32@lo
s_add_u32 s0, s0, x@gotpcrel32@hi+12
s_load_dwordx2 [s0,s1], s[2:3], (n << 2) / 1
s_waitcnt vmcnt(0) & lgkmcnt(1)
s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), 3
s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 1)
ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM,"01pip")
tbuffer_load_format_x v0, off, s[0:3], 0 format:[BUF_DATA_FORMAT_32]
global_load_dword v0, v[2:3], off offset:-8 // 000000000100: 0
image_load v0, [v1, v2], s[0:7] dmask:1
exp mrt0 v0, off, v1, v1 done
.set n, max(n, alignto(m, 4)) - f
.section .rodata,"a"
.text
.p2align 3
.fill 3, 2, 1
.quad f - ., 1
.ascii "a\x41\7"
.comm x, 4, 4
.type x,@object
; A-NEXT: s_endpgm
; waveproof: --wave 64
