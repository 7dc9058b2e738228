; Before gfx9 the apertures are hidden arguments, which CHECK lines do not list.
; expect: equivalent
; command: lit
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 < %s | FileCheck %s

define amdgpu_kernel void @widen(ptr addrspace(1) %result, ptr addrspace(3) %cell) {
; CHECK-LABEL: widen:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_load_dword s2, s[8:9], 0x8
; CHECK-NEXT:    s_load_dword s3, s[8:9], 0xd4
; CHECK-NEXT:    s_load_dwordx2 s[0:1], s[8:9], 0x0
; CHECK-NEXT:    s_add_i32 s12, s12, s17
; CHECK-NEXT:    s_lshr_b32 flat_scratch_hi, s12, 8
; CHECK-NEXT:    s_waitcnt lgkmcnt(0)
; CHECK-NEXT:    s_cmp_lg_u32 s2, -1
; CHECK-NEXT:    s_cselect_b32 s3, s3, 0
; CHECK-NEXT:    s_cselect_b32 s2, s2, 0
; CHECK-NEXT:    v_mov_b32_e32 v3, s1
; CHECK-NEXT:    s_mov_b32 flat_scratch_lo, s13
; CHECK-NEXT:    v_mov_b32_e32 v0, s2
; CHECK-NEXT:    v_mov_b32_e32 v1, s3
; CHECK-NEXT:    v_mov_b32_e32 v2, s0
; CHECK-NEXT:    flat_store_dwordx2 v[2:3], v[0:1]
; CHECK-NEXT:    s_endpgm
  %generic = addrspacecast ptr addrspace(3) %cell to ptr
  store ptr %generic, ptr addrspace(1) %result
  ret void
}
