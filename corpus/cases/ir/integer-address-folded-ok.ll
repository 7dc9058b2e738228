; The sum is %q.
; expect: equivalent
; command: check --mcpu gfx900 --trials 2048
define i32 @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %a = ptrtoint ptr addrspace(1) %p to i64
  %b = ptrtoint ptr addrspace(1) %q to i64
  %d = sub i64 %b, %a
  %s = add i64 %a, %d
  %g = inttoptr i64 %s to ptr addrspace(1)
  %r = load i32, ptr addrspace(1) %g
  ret i32 %r
}
; after:
define i32 @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %r = load i32, ptr addrspace(1) %q
  ret i32 %r
}
