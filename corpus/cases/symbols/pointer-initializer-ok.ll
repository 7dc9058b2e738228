; The initializer is a relocation.
; expect: proved
; waveproof: --mcpu gfx900
@a = addrspace(1) global [2 x i32] zeroinitializer, align 4
@p = addrspace(1) global ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @a, i64 1), align 8
define void @f() {
  ret void
}
; after:
.globl f
.type f,@function
f:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    s_setpc_b64 s[30:31]
.size f, .-f
.data
.globl a, p
.type a,@object
.type p,@object
.p2align 3
a:
    .zero 8
.size a, 8
p:
    .quad a+4
.size p, 8
