; The IR allows the cache to drop the line.
; expect: equivalent
; command: check --trials 256
; waveproof: --mcpu gfx1200
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(1) %p) {
%a = load i32, ptr addrspace(1) %p, !amdgpu.last.use !0
ret i32 %a
}
!0 = !{}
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
