; Only the first load is needed.
; expect: equivalent
; command: check --trials 256
; waveproof: --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(1) %p) {
  %a = load i32, ptr addrspace(1) %p
  call void asm sideeffect "", "~{memory}"()
  %b = load i32, ptr addrspace(1) %p
  %z = and i32 %b, 0
  %c = or i32 %z, %a
  %r = add i32 %c, %a
  ret i32 %r
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_dword v0, v[0:1], off
    s_waitcnt vmcnt(0)
    v_add_u32 v0, v0, v0
    s_setpc_b64 s[30:31]
