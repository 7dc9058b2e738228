; Real addresses have more than 40 bits.
; expect: different
; waveproof: --mcpu gfx900
define i32 @f(ptr addrspace(1) %p) {
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_and_b32_e32 v1, 0xff, v1
    global_load_dword v0, v[0:1], off
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
