; L0 may be filled again from a stale L1.
; expect: different
; says: no invalidation
; command: check --trials 512
; waveproof: --mcpu gfx1030
define i32 @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %flag = load atomic i32, ptr addrspace(1) %p monotonic, align 4
  fence acquire
  %data = load i32, ptr addrspace(1) %q
  %sum = add i32 %flag, %data
  ret i32 %sum
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_dword v0, v[0:1], off glc dlc
    s_waitcnt vmcnt(0)
    s_waitcnt_vscnt null, 0
    buffer_gl0_inv
    buffer_gl1_inv
    global_load_dword v1, v[2:3], off
    s_waitcnt vmcnt(0)
    v_add_nc_u32 v0, v0, v1
    s_setpc_b64 s[30:31]
