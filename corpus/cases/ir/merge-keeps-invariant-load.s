; One load stands for two, and only one was invariant.
; expect: unknown
; says: `!invariant.load` on an instruction
; command: check --trials 256 --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(1) %p,i1 noundef %c){
 br i1 %c,label %a,label %b
a:
 %x=load i32,ptr addrspace(1) %p
 ret i32 %x
b:
 %v=load i32,ptr addrspace(1) %p,!invariant.load !0
 ret i32 %v}
!0=!{}
; after:
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(1) %p,i1 noundef %c){
 %v=load i32,ptr addrspace(1) %p,!invariant.load !0
 ret i32 %v}
!0=!{}
