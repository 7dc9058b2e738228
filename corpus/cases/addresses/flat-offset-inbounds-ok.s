; With inbounds, base and sum lie in one object, and so in one aperture.
; expect: equivalent
; waveproof: --mcpu gfx1100
next_word:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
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
    v_lshlrev_b64 v[2:3], 2, v[2:3]
    v_add_co_u32 v0, vcc_lo, v0, v2
    v_add_co_ci_u32_e64 v1, null, v1, v3, vcc_lo
    flat_load_b32 v0, v[0:1] offset:12
    s_waitcnt vmcnt(0) lgkmcnt(0)
    s_setpc_b64 s[30:31]
; ir:
define i32 @next_word(ptr %p, i64 %i) {
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  %r = getelementptr inbounds i32, ptr %q, i64 3
  %v = load i32, ptr %r
  ret i32 %v
}
