; A NaN may have either sign, but only one.
; expect: unknown
; says: stored twice
; command: check --mcpu gfx900
define void @f(ptr addrspace(1) %p, float %a) {
    %y = fsub float %a, %a
    %q = getelementptr float, ptr addrspace(1) %p, i64 1
    store float %y, ptr addrspace(1) %p
    store float %y, ptr addrspace(1) %q
    ret void
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_sub_f32 v2, v2, v2
    v_cmp_u_f32 vcc, v2, v2
    v_cndmask_b32_e64 v3, v2, -v2, vcc
    global_store_dwordx2 v[0:1], v[2:3], off
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
