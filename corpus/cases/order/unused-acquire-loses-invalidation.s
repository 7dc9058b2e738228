; A load acquires even if nothing uses its value.
; expect: different
; says: no invalidation
; command: check --trials 256
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(1) %p,ptr addrspace(1) %q){
 %y=load atomic i32,ptr addrspace(1) %p syncscope("agent") monotonic,align 4
 %c=icmp eq i32 %y,0
 br i1 %c,label %n,label %t
n:
 ret i32 0
t:
 %x=load atomic i32,ptr addrspace(1) %p syncscope("agent") acquire,align 4
 %v=load i32,ptr addrspace(1) %q
 ret i32 %v}
; after:
    .amdgcn_target "amdgcn-amd-amdhsa--gfx942"
    .amdhsa_code_object_version 6
    .globl    f
    .type    f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_dword v4, v[0:1], off sc1
    s_waitcnt vmcnt(0)
    v_cmp_ne_u32_e32 vcc, 0, v4
    v_mov_b32_e32 v4, 0
    s_and_saveexec_b64 s[0:1], vcc
    s_cbranch_execz .LBB0_2
    global_load_dword v4, v[0:1], off sc1
    global_load_dword v4, v[2:3], off
.LBB0_2:
    s_or_b64 exec, exec, s[0:1]
    s_waitcnt vmcnt(0)
    v_mov_b32_e32 v0, v4
    s_setpc_b64 s[30:31]
