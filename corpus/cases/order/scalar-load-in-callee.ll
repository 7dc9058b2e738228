; The caller may have stored there since the line was cached.
; expect: different
; says: scalar cache
; command: check --trials 512
; waveproof: --mcpu gfx900
define i32 @f(ptr addrspace(1) inreg %p) {
  %x = load i32, ptr addrspace(1) %p
  ret i32 %x
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_load_dword s4, s[16:17], 0
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v0, s4
    s_setpc_b64 s[30:31]
