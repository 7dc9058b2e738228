; BEFORE's pointer may reach the object of %q, and AFTER's only that of %p.
; expect: different
; says: outside the object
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
  %a = ptrtoint ptr addrspace(1) %p to i64
  %b = ptrtoint ptr addrspace(1) %q to i64
  %d = sub i64 %b, %a
  %s = add i64 %a, %d
  %g = getelementptr i8, ptr addrspace(1) %p, i64 %d
  %r = load i32, ptr addrspace(1) %g
  ret i32 %r
}
