; The epilog runs under this exec.
; expect: different
; says: exec
; waveproof: --mcpu gfx900
define amdgpu_vs float @f(ptr addrspace(1) %p) {
  %x = load float, ptr addrspace(1) %p
  ret float %x
}
; after:
f:
    global_load_dword v0, v[0:1], off
    s_waitcnt vmcnt(0)
    s_mov_b64 exec, 0
