; An unordered load may race, and a plain one may not.
; expect: unknown
; says: plain access
; command: check --trials 256 --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(1) %p){
 %v=load atomic i32, ptr addrspace(1) %p unordered, align 4
 ret i32 %v}
; after:
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(1) %p){
 %v=load  i32, ptr addrspace(1) %p , align 4
 ret i32 %v}
