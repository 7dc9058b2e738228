; The store may leave poison in memory, but on most inputs not where the atomic is.
; expect: different
; waveproof: --mcpu gfx900
define void @f(ptr addrspace(3) %p, ptr addrspace(1) %q, i32 %x) {
  %y = add nsw i32 %x, 1
  store i32 %y, ptr addrspace(3) %p
  %old = atomicrmw add ptr addrspace(1) %q, i32 1 monotonic
  ret void
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_add_u32 v3, 1, v3
    ds_write_b32 v0, v3
    s_waitcnt lgkmcnt(0)
    s_setpc_b64 s[30:31]
