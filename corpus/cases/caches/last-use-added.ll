; The cache may drop what the caller stored there.
; expect: unknown
; says: marked as a last use
; command: check --trials 256
; waveproof: --mcpu gfx1200
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(1) %p) {
%a = load i32, ptr addrspace(1) %p
ret i32 %a
}
; after:
f:
    s_wait_loadcnt_dscnt 0x0
    s_wait_expcnt 0x0
    s_wait_samplecnt 0x0
    s_wait_bvhcnt 0x0
    s_wait_kmcnt 0x0
    global_load_b32 v0, v[0:1], off th:TH_LOAD_LU
    s_wait_loadcnt 0x0
    s_setpc_b64 s[30:31]
