; Without inbounds, the base may lie below the aperture that the sum is in.
; expect: different
; waveproof: --mcpu gfx1100
next_word:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_ashrrev_i32_e32 v3, 31, v2
    v_lshlrev_b64 v[2:3], 2, v[2:3]
    v_add_co_u32 v0, vcc_lo, v0, v2
    v_add_co_ci_u32_e64 v1, null, v1, v3, vcc_lo
    v_add_co_u32 v0, vcc_lo, v0, 12
    v_add_co_ci_u32_e64 v1, null, 0, v1, vcc_lo
    flat_load_b32 v0, v[0:1]
    s_waitcnt vmcnt(0) lgkmcnt(0)
    s_setpc_b64 s[30:31]
; after:
next_word:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_ashrrev_i32_e32 v3, 31, v2
    v_lshlrev_b64 v[2:3], 2, v[2:3]
    v_add_co_u32 v0, vcc_lo, v0, v2
    v_add_co_ci_u32_e32 v1, vcc_lo, v1, v3, vcc_lo
    flat_load_b32 v0, v[0:1] offset:12
    s_waitcnt vmcnt(0) lgkmcnt(0)
    s_setpc_b64 s[30:31]
; ir:
define i32 @next_word(ptr %p, i32 %i) {
  %q = getelementptr i32, ptr %p, i32 %i
  %r = getelementptr i32, ptr %q, i32 3
  %v = load i32, ptr %r
  ret i32 %v
}
