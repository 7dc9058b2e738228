; Another wave may store between the halves.
; expect: different
; says: only a part
; command: check --trials 512
; waveproof: --mcpu gfx900
define i64 @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %x = load atomic i64, ptr addrspace(1) %p monotonic, align 8
  ret i64 %x
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_dword v2, v[0:1], off glc
    global_load_dword v3, v[0:1], off offset:4 glc
    s_waitcnt vmcnt(0)
    v_mov_b32 v0, v2
    v_mov_b32 v1, v3
    s_setpc_b64 s[30:31]
