; A group of 256 has a SIMD for each wave.
; expect: proved
; waveproof: --mcpu gfx900
define i32 @f(i32 %a) "amdgpu-flat-work-group-size"="1,256" {
  %b = add i32 %a, 99
  ret i32 %b
}
; after:
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_mov_b32 v64, 99
    v_add_u32 v0, v64, v0
    s_setpc_b64 s[30:31]
