; The caller scales s32 by the wave size, and this takes it for an offset in one lane.
; expect: unknown
; says: +enable-flat-scratch
; waveproof: --mcpu gfx900
define i32 @f(i32 %a) {
  %b = add i32 %a, 99
  ret i32 %b
}
; after:
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_add_u32 v0, 99, v0
    scratch_store_dword off, v0, s32
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
