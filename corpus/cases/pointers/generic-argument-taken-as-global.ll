; A `ptr` argument may reach LDS or scratch.
; expect: different
; waveproof: --mcpu gfx900
define i32 @f(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_dword v0, v[0:1], off
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
