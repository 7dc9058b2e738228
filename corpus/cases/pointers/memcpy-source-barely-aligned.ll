; Each pointer of a memcpy has its own alignment.
; expect: different
; waveproof: --mcpu gfx900
define void @f(ptr addrspace(1) %p, ptr addrspace(4) inreg %q) {
  call void @llvm.memcpy.p1.p4.i64(ptr addrspace(1) align 4 %p, ptr addrspace(4) align 1 %q, i64 4, i1 false)
  ret void
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_load_dword s4, s[16:17], 0
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v2, s4
    global_store_dword v[0:1], v2, off
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
