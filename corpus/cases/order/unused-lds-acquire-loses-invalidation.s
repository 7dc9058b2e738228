; So does a load from LDS.
; expect: different
; says: no invalidation
; command: check --trials 256
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(3) %p,ptr addrspace(1) %q){
 %x=load atomic i32,ptr addrspace(3) %p syncscope("workgroup") acquire,align 4
 %v=load i32,ptr addrspace(1) %q
 ret i32 %v}
; after:
    .amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
    .amdhsa_code_object_version 6
    .globl    f
    .type    f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    ds_load_b32 v0, v0
    s_waitcnt lgkmcnt(0)
    global_load_b32 v0, v[1:2], off
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
