; The epilog reads v0 at once.
; expect: different
; says: may still write v0
; waveproof: --mcpu gfx900
define amdgpu_vs float @f(ptr addrspace(1) %p) {
  %x = load float, ptr addrspace(1) %p
  ret float %x
}
; after:
.section .AMDGPU.config
    .long 0xb12c
    .long 0
.text
f:
    global_load_dword v0, v[0:1], off
