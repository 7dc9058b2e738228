; Where BEFORE did not load the word, it did not promise that it never changes.
; expect: unknown
; says: a load that it speculates
; command: check --trials 256 --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(1) dereferenceable(4) align 4 %p,i1 noundef %c){
e:
 br i1 %c,label %a,label %b
a:
 %v=load i32,ptr addrspace(1) %p,!invariant.load !0
 ret i32 %v
b:
 ret i32 0}
!0=!{}
; after:
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(1) dereferenceable(4) align 4 %p,i1 noundef %c){
e:
 %v=load i32,ptr addrspace(1) %p,!invariant.load !0
 br i1 %c,label %a,label %b
a:
 ret i32 %v
b:
 ret i32 0}
!0=!{}
