; The metadata rules out fine-grained memory.
; expect: equivalent
; command: check --trials 256
; waveproof: --mcpu gfx1100
target triple = "amdgcn-amd-amdhsa"
define void @f(ptr addrspace(1) %p, float %a) {
%r = atomicrmw fadd ptr addrspace(1) %p, float %a monotonic, !amdgpu.no.fine.grained.memory !0
ret void
}
!0 = !{}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_atomic_add_f32 v[0:1], v2, off
    s_setpc_b64 s[30:31]
