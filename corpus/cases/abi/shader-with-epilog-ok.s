; It has a driver's settings, so it is no snippet, and VCC is no result.
; expect: proved
; waveproof: --mcpu gfx900
.section .AMDGPU.config
    .long 0x286cc
    .long 2
    .long 0x286d0
    .long 2
.text
f:
    v_add_co_u32 v0, vcc, v0, v1
; after:
.section .AMDGPU.config
    .long 0x286cc
    .long 2
    .long 0x286d0
    .long 2
.text
f:
    v_add_u32 v0, v0, v1
