; The frame is just large enough.
; expect: equivalent
; waveproof: --mcpu gfx900
define i32 @f(i32 %x) noinline {
  %a = alloca [64 x i32], addrspace(5)
  %i = and i32 %x, 63
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
  store volatile i32 %x, ptr addrspace(5) %p
  %r = load volatile i32, ptr addrspace(5) %p
  ret i32 %r
}
; after:
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_and_b32 v1, 63, v0
    s_lshr_b32 s4, s32, 6
    v_lshl_add_u32 v1, v1, 2, s4
    buffer_store_dword v0, v1, s[0:3], 0 offen
    s_waitcnt vmcnt(0)
    buffer_load_dword v0, v1, s[0:3], 0 offen glc
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
.size f, .-f
.set f.private_seg_size, 256
.set f.has_dyn_sized_stack, 0
