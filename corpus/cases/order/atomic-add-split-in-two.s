; Another wave may see the value in between.
; expect: unknown
; says: repeats, widens or speculates
; command: check --trials 256
target triple = "amdgcn-amd-amdhsa"
define void @f(ptr addrspace(1) %q){
 %a=atomicrmw add ptr addrspace(1) %q,i32 2 syncscope("agent") monotonic
 ret void}
; after:
    .amdgcn_target "amdgcn-amd-amdhsa--gfx900"
    .amdhsa_code_object_version 6
    .globl    f
    .type    f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32_e32 v2, 1
    global_atomic_add v[0:1], v2, off
    global_atomic_add v[0:1], v2, off
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
