; The pieces of one store to poison may come last first.
; expect: equivalent
; waveproof: --mcpu gfx1100
target triple = "amdgcn-amd-amdhsa"
define void @sink(i8 %a, i8 %b, i8 %c, i8 %d) {
  %v0 = insertelement <4 x i8> poison, i8 %a, i32 0
  %v1 = insertelement <4 x i8> %v0, i8 %b, i32 1
  %v2 = insertelement <4 x i8> %v1, i8 %c, i32 2
  %v3 = insertelement <4 x i8> %v2, i8 %d, i32 3
  store volatile <4 x i8> %v3, ptr addrspace(1) poison
  ret void
}
; after:
sink:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_store_b8 v[0:1], v3, off dlc
    s_waitcnt_vscnt null, 0x0
    global_store_b8 v[0:1], v2, off dlc
    s_waitcnt_vscnt null, 0x0
    global_store_b8 v[0:1], v1, off dlc
    s_waitcnt_vscnt null, 0x0
    global_store_b8 v[0:1], v0, off dlc
    s_waitcnt_vscnt null, 0x0
    s_setpc_b64 s[30:31]
