; After the release, another wave may write the word.
; expect: unknown
; says: loads again after
; command: check --trials 256
; waveproof: --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(1) noundef %p, ptr addrspace(3) %q) {
%x = load i32, ptr addrspace(3) %q
store atomic i32 %x, ptr addrspace(1) %p release, align 4
ret i32 %x
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    ds_read_b32 v3, v2
    s_waitcnt lgkmcnt(0)
    global_store_dword v[0:1], v3, off
    ds_read_b32 v0, v2
    s_waitcnt vmcnt(0) lgkmcnt(0)
    s_setpc_b64 s[30:31]
