; An argument may point at a variable, so the load cannot pass the store.
; expect: different
; waveproof: --mcpu gfx900
@g = protected addrspace(1) global i32 5
define i32 @f(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  %v = load i32, ptr addrspace(1) @g
  ret i32 %v
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_getpc_b64 s[4:5]
    s_add_u32 s4, s4, g@rel32@lo+4
    s_addc_u32 s5, s5, g@rel32@hi+12
    v_mov_b32 v2, 0
    v_mov_b32 v3, 1
    global_load_dword v2, v2, s[4:5]
    global_store_dword v[0:1], v3, off
    s_waitcnt vmcnt(0)
    v_mov_b32 v0, v2
    s_setpc_b64 s[30:31]
    .data
    .p2align 2
g:
    .long 5
    .size g, 4
