; An sret pointer names an object on the stack, so its high bits are zero.
; expect: equivalent
; waveproof: --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"
define void @page_of(ptr addrspace(5) sret(i32) %result, ptr addrspace(1) %note) {
  %address = ptrtoint ptr addrspace(5) %result to i32
  %page = lshr i32 %address, 24
  store i32 %page, ptr addrspace(1) %note
  ret void
}
; after:
page_of:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32_e32 v0, 0
    global_store_dword v[1:2], v0, off
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
