; Each of two volatile loads of one word needs its own `glc`.
; expect: different
; says: cache bits
; command: check --trials 512
; waveproof: --mcpu gfx900
define i32 @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %x = load volatile i32, ptr addrspace(1) %p
  %y = load volatile i32, ptr addrspace(1) %p
  ret i32 %y
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_dword v2, v[0:1], off
    s_waitcnt vmcnt(0)
    global_load_dword v0, v[0:1], off glc
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
