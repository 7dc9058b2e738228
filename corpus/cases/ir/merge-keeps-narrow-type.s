; One load stands for two, and has the narrower of their types.
; expect: unknown
; says: `!tbaa` on an instruction
; command: check --trials 256 --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(1) %p,i1 noundef %c){
 br i1 %c,label %a,label %b
a:
 %x=load i32,ptr addrspace(1) %p,!tbaa !3
 ret i32 %x
b:
 %v=load i32,ptr addrspace(1) %p,!tbaa !4
 ret i32 %v}
!0=!{!"root"}
!1=!{!"char",!0,i64 0}
!2=!{!"int",!1,i64 0}
!3=!{!1,!1,i64 0}
!4=!{!2,!2,i64 0}
; after:
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(1) %p,i1 noundef %c){
 %v=load i32,ptr addrspace(1) %p,!tbaa !4
 ret i32 %v}
!0=!{!"root"}
!1=!{!"char",!0,i64 0}
!2=!{!"int",!1,i64 0}
!3=!{!1,!1,i64 0}
!4=!{!2,!2,i64 0}
