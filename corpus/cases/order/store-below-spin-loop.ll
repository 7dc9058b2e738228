; The loop may wait for an answer to the store.
; expect: unknown
; says: comes before the global_store_dword
; command: check --trials 32 --no-prove
; waveproof: --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"
define void @f(ptr addrspace(1) %p, ptr addrspace(3) %q) {
store atomic i32 1, ptr addrspace(1) %p monotonic, align 4
br label %l
l:
%a = load atomic i32, ptr addrspace(3) %q monotonic, align 4
%z = icmp eq i32 %a, 0
br i1 %z, label %l, label %e
e:
ret void
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_mov_b64 s[4:5], 0
.LBB0_1:
    ds_read_b32 v3, v2
    s_waitcnt lgkmcnt(0)
    v_cmp_ne_u32_e32 vcc, 0, v3
    s_or_b64 s[4:5], vcc, s[4:5]
    s_andn2_b64 exec, exec, s[4:5]
    s_cbranch_execnz .LBB0_1
    s_or_b64 exec, exec, s[4:5]
    v_mov_b32_e32 v2, 1
    global_store_dword v[0:1], v2, off
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
