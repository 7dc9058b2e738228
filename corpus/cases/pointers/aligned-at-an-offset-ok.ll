; It is p + 4 that is aligned to 8, and not p.
; expect: equivalent
; waveproof: --mcpu gfx900
define i64 @f(ptr addrspace(1) %p) {
  %q = getelementptr i8, ptr addrspace(1) %p, i64 4
  %r = load i64, ptr addrspace(1) %q, align 8
  ret i64 %r
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_dwordx2 v[0:1], v[0:1], off offset:4
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
