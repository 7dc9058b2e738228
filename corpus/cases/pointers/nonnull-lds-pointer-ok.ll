; llc reads !nonnull on an LDS pointer as ruling out that space's null, which is -1.
; expect: equivalent
; waveproof: --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"
define ptr @follow(ptr addrspace(1) %table) {
  %cell = load ptr addrspace(3), ptr addrspace(1) %table, !nonnull !0
  %generic = addrspacecast ptr addrspace(3) %cell to ptr
  ret ptr %generic
}
!0 = !{}
; after:
follow:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_dword v0, v[0:1], off
    s_mov_b64 s[4:5], src_shared_base
    v_mov_b32_e32 v1, s5
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
