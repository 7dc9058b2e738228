; Inline assembly that clobbers memory may change the word.
; expect: unknown
; says: before it is loaded again
; command: check --trials 256
; waveproof: --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(1) %p) {
  %a = load i32, ptr addrspace(1) %p
  call void asm sideeffect "", "~{memory}"()
  %b = load i32, ptr addrspace(1) %p
  %r = add i32 %a, %b
  ret i32 %r
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_dword v0, v[0:1], off
    s_waitcnt vmcnt(0)
    v_add_u32 v0, v0, v0
    s_setpc_b64 s[30:31]
