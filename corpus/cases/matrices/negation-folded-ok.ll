; expect: proved
; waveproof: --mcpu gfx1200
define <8 x float> @f(<8 x half> %a, <8 x half> %b, <8 x float> %c) {
  %n = fneg <8 x half> %b
  %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v8f16(<8 x half> %a, <8 x half> %n, <8 x float> %c)
  ret <8 x float> %d
}
; after:
f:
    s_wait_loadcnt_dscnt 0
    s_wait_expcnt 0
    s_wait_samplecnt 0
    s_wait_bvhcnt 0
    s_wait_kmcnt 0
    v_wmma_f32_16x16x16_f16 v[8:15], v[0:3], v[4:7], v[8:15] neg_lo:[0,1,0] neg_hi:[0,1,0]
    v_dual_mov_b32 v0, v8 :: v_dual_mov_b32 v1, v9
    v_dual_mov_b32 v2, v10 :: v_dual_mov_b32 v3, v11
    v_dual_mov_b32 v4, v12 :: v_dual_mov_b32 v5, v13
    v_dual_mov_b32 v6, v14 :: v_dual_mov_b32 v7, v15
    s_setpc_b64 s[30:31]
