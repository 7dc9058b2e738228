; The two uses of one atomic load must see the same value.
; expect: unknown
; says: before it is loaded again
; command: check --trials 256
; waveproof: --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(1) %p, ptr addrspace(1) noalias %q) {
%a = load atomic i32, ptr addrspace(1) %p unordered, align 4, !noundef !0
store i32 %a, ptr addrspace(1) %q
ret i32 %a
}
!0 = !{}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_dword v4, v[0:1], off
    global_load_dword v5, v[0:1], off
    s_waitcnt vmcnt(0)
    global_store_dword v[2:3], v4, off
    v_mov_b32 v0, v5
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
