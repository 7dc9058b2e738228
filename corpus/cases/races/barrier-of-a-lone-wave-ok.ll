; llc keeps the barrier of a group of one wave only at -O0.
; expect: proved
; waveproof: --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="1,64" {
  call void @llvm.amdgcn.s.barrier()
  ret void
}
; after:
k:
    s_barrier
    s_endpgm
