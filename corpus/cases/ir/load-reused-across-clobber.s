; Inline assembly that clobbers memory may change the word.
; expect: unknown
; says: load after an acquire
; command: check --trials 256 --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(1) %q){
 %a=load i32,ptr addrspace(1) %q
 call void asm sideeffect "","~{memory}"()
 %b=load i32,ptr addrspace(1) %q
 %r=add i32 %a,%b
 ret i32 %r}
; after:
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(1) %q){
 %a=load i32,ptr addrspace(1) %q
 call void asm sideeffect "","~{memory}"()
 %b=load i32,ptr addrspace(1) %q
 %r=add i32 %a,%a
 ret i32 %r}
