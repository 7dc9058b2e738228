; A mask that is narrower than its pointer is extended with ones.
; expect: equivalent
; waveproof: --mcpu gfx1030
target triple = "amdgcn-amd-amdhsa"
define ptr addrspace(8) @align_base(ptr addrspace(8) %buffer) {
  %r = call ptr addrspace(8) @llvm.ptrmask.p8.i48(ptr addrspace(8) %buffer, i48 -256)
  ret ptr addrspace(8) %r
}
; after:
align_base:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_and_b32_e32 v0, 0xffffff00, v0
    s_setpc_b64 s[30:31]
