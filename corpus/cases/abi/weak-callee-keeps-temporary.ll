; Another copy of g may overwrite v5.
; expect: unknown
; says: temporary register
; command: check --function f --no-prove --trials 256
; waveproof: --mcpu gfx900
define linkonce_odr i32 @g(i32 %a) noinline {
  %r = mul i32 %a, %a
  ret i32 %r
}
define i32 @f(i32 %a, i32 %b) {
  %r = call i32 @g(i32 %a)
  %s = add i32 %r, %b
  ret i32 %s
}
; after:
.weak g
.type g,@function
g:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mul_lo_u32 v0, v0, v0
    s_setpc_b64 s[30:31]
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_mov_b32 s16, s33
    s_mov_b32 s33, s32
    s_or_saveexec_b64 s[18:19], -1
    buffer_store_dword v41, off, s[0:3], s33 offset:4
    s_mov_b64 exec, s[18:19]
    s_addk_i32 s32, 0x400
    v_writelane_b32 v41, s16, 2
    v_writelane_b32 v41, s30, 0
    v_writelane_b32 v41, s31, 1
    buffer_store_dword v40, off, s[0:3], s33
    v_mov_b32 v5, v1
    s_getpc_b64 s[16:17]
    s_add_u32 s16, s16, g@gotpcrel32@lo+4
    s_addc_u32 s17, s17, g@gotpcrel32@hi+12
    s_load_dwordx2 s[16:17], s[16:17], 0x0
    s_waitcnt lgkmcnt(0)
    s_swappc_b64 s[30:31], s[16:17]
    v_add_u32 v0, v0, v5
    buffer_load_dword v40, off, s[0:3], s33
    v_readlane_b32 s31, v41, 1
    v_readlane_b32 s30, v41, 0
    v_readlane_b32 s4, v41, 2
    s_mov_b32 s32, s33
    s_or_saveexec_b64 s[6:7], -1
    buffer_load_dword v41, off, s[0:3], s33 offset:4
    s_mov_b64 exec, s[6:7]
    s_mov_b32 s33, s4
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
