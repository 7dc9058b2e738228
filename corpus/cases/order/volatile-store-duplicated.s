; A volatile store must be made once.
; expect: unknown
; says: repeats, widens or speculates
; command: check --trials 256
target triple = "amdgcn-amd-amdhsa"
define void @f(ptr addrspace(1) %q,i32 %x){
 store volatile i32 %x,ptr addrspace(1) %q
 ret void}
; after:
    .amdgcn_target "amdgcn-amd-amdhsa--gfx900"
    .amdhsa_code_object_version 6
    .globl    f
    .type    f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_store_dword v[0:1], v2, off
    s_waitcnt vmcnt(0)
    global_store_dword v[0:1], v2, off
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
