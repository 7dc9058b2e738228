; Without a release, the word stays this wave's.
; expect: equivalent
; command: check --trials 256 --no-prove
; waveproof: --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(3) %p, ptr addrspace(1) %q) {
store i32 1, ptr addrspace(3) %p
store atomic i32 1, ptr addrspace(1) %q monotonic, align 4
%a = load atomic i32, ptr addrspace(1) %q acquire, align 4
%r = load i32, ptr addrspace(3) %p
ret i32 %r
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32_e32 v3, 1
    ds_write_b32 v0, v3
    s_waitcnt lgkmcnt(0)
    global_store_dword v[1:2], v3, off
    global_load_dword v0, v[1:2], off glc
    s_waitcnt vmcnt(0)
    buffer_wbinvl1_vol
    v_mov_b32_e32 v0, 1
    s_setpc_b64 s[30:31]
