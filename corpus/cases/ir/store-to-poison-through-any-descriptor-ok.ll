; A store to poison counts even if its descriptor's undefined words put it out of range.
; expect: equivalent
; waveproof: --mcpu gfx803
target triple = "amdgcn--"
define void @sink(<2 x i64> %pair) "target-features"="-flat-for-global" {
  store <2 x i64> %pair, ptr addrspace(1) poison
  ret void
}
; after:
sink:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_mov_b32 s7, 0xf000
    s_mov_b32 s6, -1
    buffer_store_dwordx4 v[0:3], off, s[4:7], 0
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
