; A volatile load must keep its width.
; expect: unknown
; says: repeats, widens or speculates
; command: check --trials 256
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(1) align 4 %q){
 %a=load volatile i8,ptr addrspace(1) %q,align 4
 %r=zext i8 %a to i32
 ret i32 %r}
; after:
    .amdgcn_target "amdgcn-amd-amdhsa--gfx900"
    .amdhsa_code_object_version 6
    .globl    f
    .type    f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_dword v0, v[0:1], off glc
    s_waitcnt vmcnt(0)
    v_and_b32_e32 v0, 0xff, v0
    s_setpc_b64 s[30:31]
