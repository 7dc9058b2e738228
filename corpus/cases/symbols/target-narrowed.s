; It no longer loads with XNACK off.
; expect: unknown
; says: xnack+
; waveproof: --mcpu gfx900
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_setpc_b64 s[30:31]
.size f, .-f
; after:
.amdgcn_target "amdgcn-amd-amdhsa--gfx900:xnack+"
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_setpc_b64 s[30:31]
.size f, .-f
