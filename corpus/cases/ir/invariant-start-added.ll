; The caller could no longer store there.
; expect: unknown
; says: invariant.start
; command: check --mcpu gfx900 --trials 2048
define i32 @f(ptr addrspace(1) %p, i32 %a) {
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}
; after:
define i32 @f(ptr addrspace(1) %p, i32 %a) {
  %z = call ptr @llvm.invariant.start.p1(i64 4, ptr addrspace(1) %p)
  %r = load i32, ptr addrspace(1) %p
  ret i32 %r
}
