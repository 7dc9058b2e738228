; Another wave may have left a pointer to LDS there.
; expect: different
; command: check --mcpu gfx900 --trials 2048
define amdgpu_kernel void @k(ptr addrspace(3) align 8 %l, ptr addrspace(1) %o) {
  call void @llvm.amdgcn.s.barrier()
  %p = load ptr, ptr addrspace(3) %l
  %r = load i32, ptr %p
  store i32 %r, ptr addrspace(1) %o
  ret void
}
; after:
define amdgpu_kernel void @k(ptr addrspace(3) align 8 %l, ptr addrspace(1) %o) {
  call void @llvm.amdgcn.s.barrier()
  %p = load ptr, ptr addrspace(3) %l
  %g = addrspacecast ptr %p to ptr addrspace(1)
  %r = load i32, ptr addrspace(1) %g
  store i32 %r, ptr addrspace(1) %o
  ret void
}
