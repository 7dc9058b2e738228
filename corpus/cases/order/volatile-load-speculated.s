; A volatile load must not be made where the IR makes none.
; expect: unknown
; says: repeats, widens or speculates
; command: check --trials 256
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(1) dereferenceable(4) %p,i1 %c){
e:
 br i1 %c,label %t,label %x
t:
 %a=load volatile i32,ptr addrspace(1) %p
 br label %x
x:
 %r=phi i32 [0,%e],[%a,%t]
 ret i32 %r}
; after:
    .amdgcn_target "amdgcn-amd-amdhsa--gfx900"
    .amdhsa_code_object_version 6
    .globl    f
    .type    f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_dword v1, v[0:1], off glc
    s_waitcnt vmcnt(0)
    v_and_b32_e32 v0, 1, v2
    v_cmp_eq_u32_e32 vcc, 1, v0
    v_mov_b32_e32 v0, 0
    s_and_saveexec_b64 s[4:5], vcc
    v_mov_b32_e32 v0, v1
    s_or_b64 exec, exec, s[4:5]
    s_setpc_b64 s[30:31]
