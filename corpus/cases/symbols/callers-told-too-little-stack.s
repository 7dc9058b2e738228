; A kernel's scratch is computed from this symbol.
; expect: unknown
; says: `private_seg_size` to 8 and needs 16
; waveproof: --mcpu gfx900
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    buffer_store_dword v0, off, s[0:3], s32 offset:12
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
.size f, .-f
.set f.private_seg_size, 16
.set f.has_dyn_sized_stack, 0
; after:
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    buffer_store_dword v0, off, s[0:3], s32 offset:12
    s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]
.size f, .-f
.set f.private_seg_size, 8
.set f.has_dyn_sized_stack, 0
