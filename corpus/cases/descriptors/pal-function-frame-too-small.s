; PAL reserves scratch by this size.
; expect: unknown
; says: .stack_frame_size_in_bytes
; waveproof: --mcpu gfx1100
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    scratch_store_b32 off, v0, s32 offset:240
    s_setpc_b64 s[30:31]
.size f, .-f
.amdgpu_pal_metadata
---
amdpal.pipelines:
  - .shader_functions:
      f:
        .stack_frame_size_in_bytes: 0x104
...
.end_amdgpu_pal_metadata
; after:
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    scratch_store_b32 off, v0, s32 offset:240
    s_setpc_b64 s[30:31]
.size f, .-f
.amdgpu_pal_metadata
---
amdpal.pipelines:
  - .shader_functions:
      f:
        .stack_frame_size_in_bytes: 0x0
...
.end_amdgpu_pal_metadata
