; llc drops the wait after a write-back if nothing else is in flight, and so the flag may be seen before the data.
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 < %s | FileCheck %s

define void @f(ptr addrspace(1) %flag, i32 %x) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    buffer_wbl2 sc1
; CHECK-NEXT:    global_store_dword v[0:1], v2, off sc1
; CHECK-NEXT:    s_waitcnt vmcnt(0)
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  store atomic i32 %x, ptr addrspace(1) %flag syncscope("agent") release, align 4
  ret void
}
