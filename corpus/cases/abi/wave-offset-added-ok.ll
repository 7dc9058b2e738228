; The prologue adds the wave's offset to the scratch descriptor.
; expect: equivalent
; command: lit
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -mattr=-promote-alloca < %s | FileCheck %s
define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %i) {
; CHECK-LABEL: k:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_add_u32 s0, s0, s17
; CHECK-NEXT:    s_addc_u32 s1, s1, 0
; CHECK-NEXT:       s_load_dword s4, s[8:9], 0x8
; CHECK-NEXT:       v_mov_b32_e32 v0, 7
; CHECK-NEXT:       s_waitcnt lgkmcnt(0)
; CHECK-NEXT:       s_lshl2_add_u32 s4, s4, 0
; CHECK-NEXT:       v_mov_b32_e32 v1, s4
; CHECK-NEXT:       buffer_store_dword v0, v1, s[0:3], 0 offen
; CHECK-NEXT:       buffer_load_dword v0, off, s[0:3], 0 offset:12
; CHECK-NEXT:       s_load_dwordx2 s[4:5], s[8:9], 0x0
; CHECK-NEXT:       v_mov_b32_e32 v1, 0
; CHECK-NEXT:       s_waitcnt vmcnt(0) lgkmcnt(0)
; CHECK-NEXT:       global_store_dword v1, v0, s[4:5]
; CHECK-NEXT:       s_endpgm
  %a = alloca [64 x i32], addrspace(5)
  %g = getelementptr i32, ptr addrspace(5) %a, i32 %i
  store i32 7, ptr addrspace(5) %g
  %h = getelementptr i32, ptr addrspace(5) %a, i32 3
  %r = load i32, ptr addrspace(5) %h
  store i32 %r, ptr addrspace(1) %p
  ret void
}
