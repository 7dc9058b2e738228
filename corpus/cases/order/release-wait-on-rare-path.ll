; The wait is needed only where both conditions hold.
; expect: different
; says: the global_store_dword at
; command: check --trials 256
; waveproof: --mcpu gfx1030
target triple = "amdgcn-amd-amdhsa"
define void @f(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 inreg %n, i32 inreg %m) {
  %x = icmp eq i32 %n, 12345
  br i1 %x, label %a, label %b
a:
  store i32 1, ptr addrspace(1) %p
  br label %b
b:
  %y = icmp eq i32 %m, 54321
  br i1 %y, label %c, label %d
c:
  store atomic i32 1, ptr addrspace(1) %q syncscope("agent") release, align 4
  br label %d
d:
  ret void
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_waitcnt_vscnt null, 0
    v_mov_b32 v4, 1
    s_cmp_lg_u32 s16, 12345
    s_cbranch_scc1 .Lb
    global_store_dword v[0:1], v4, off
.Lb:
    s_cmp_lg_u32 s17, 54321
    s_cbranch_scc1 .Ld
    global_store_dword v[2:3], v4, off
.Ld:
    s_setpc_b64 s[30:31]
