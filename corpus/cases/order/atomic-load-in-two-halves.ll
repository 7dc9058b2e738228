; ds_read2 is two accesses.
; expect: different
; says: only a part of an atomic
; command: check --trials 256
; waveproof: --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"
define i64 @f(ptr addrspace(3) %p) {
%a = load atomic i64, ptr addrspace(3) %p monotonic, align 8
ret i64 %a
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    ds_read2_b32 v[0:1], v0 offset1:1
    s_waitcnt lgkmcnt(0)
    s_setpc_b64 s[30:31]
