; With an offset in each lane, the intrinsic is a vector load, through a descriptor that may be anything.
; expect: proved
; command: check --mcpu gfx1100
define float @f(<4 x i32> inreg %r, i32 %o) {
  %x = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %r, i32 %o, i32 0)
  ret float %x
}
; after:
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    buffer_load_b32 v0, v0, s[0:3], 0 offen
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
