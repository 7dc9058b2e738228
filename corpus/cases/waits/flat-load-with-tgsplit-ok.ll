; With +tgsplit there is no LDS, so vmcnt covers a flat load.
; expect: equivalent
; waveproof: --mcpu gfx90a
target triple = "amdgcn-amd-amdhsa"
define i32 @next(ptr %counter) "target-features"="+tgsplit" {
  %old = load i32, ptr %counter
  %new = add i32 %old, 3
  ret i32 %new
}
; after:
next:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    flat_load_dword v0, v[0:1]
    s_waitcnt vmcnt(0)
    v_add_u32_e32 v0, 3, v0
    s_setpc_b64 s[30:31]
