; AFTER is undefined for equal pointers, which BEFORE allows.
; expect: different
; command: check --mcpu gfx1100
define i32 @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  store i32 1, ptr addrspace(1) %p
  %r = load i32, ptr addrspace(1) %q
  ret i32 %r
}
; after:
define i32 @f(ptr addrspace(1) noalias %p, ptr addrspace(1) noalias %q) {
  store i32 1, ptr addrspace(1) %p
  %r = load i32, ptr addrspace(1) %q
  ret i32 %r
}
