; PAL marks no line as volatile.
; expect: different
; says: no invalidation
; command: check --trials 256
; waveproof: --mcpu gfx900
target triple = "amdgcn--amdpal"
define i32 @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {
%a = load atomic i32, ptr addrspace(1) %p acquire, align 4
%b = load i32, ptr addrspace(1) %q
%r = add i32 %a, %b
ret i32 %r
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_dword v4, v[0:1], off glc
    s_waitcnt vmcnt(0)
    buffer_wbinvl1_vol
    global_load_dword v5, v[2:3], off
    s_waitcnt vmcnt(0)
    v_add_u32_e32 v0, v4, v5
    s_setpc_b64 s[30:31]
