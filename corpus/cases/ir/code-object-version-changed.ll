; The hidden arguments moved in version 5.
; expect: unknown
; says: llvm.module.flags
; command: check --mcpu gfx900 --trials 2048
define i32 @f() {
  %p = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %b = load i32, ptr addrspace(4) %p
  ret i32 %b
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
; after:
define i32 @f() {
  %p = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %b = load i32, ptr addrspace(4) %p
  ret i32 %b
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 400}
