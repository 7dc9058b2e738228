; An `extern_weak` symbol is null if nothing defines it.
; expect: unknown
; says: extern_weak
; command: check --trials 256 --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"
@g=extern_weak addrspace(1) global i32
define i1 @f(){
 %v=icmp ne ptr addrspace(1) @g,null
 ret i1 %v}
; after:
target triple = "amdgcn-amd-amdhsa"
@g=extern_weak addrspace(1) global i32
define i1 @f(){
 %v=icmp ne ptr addrspace(1) @g,null
 ret i1 true}
