; With a divisor of zero, BEFORE never gets to the division.
; expect: unknown
; says: need not end
; command: check --mcpu gfx900 --trials 8 --no-prove
define i32 @f(i32 noundef %a, i32 noundef %b, ptr addrspace(1) %p) {
e:
  br label %l
l:
  store volatile i32 1, ptr addrspace(1) %p
  %z = icmp eq i32 %b, 0
  br i1 %z, label %l, label %x
x:
  %r = udiv i32 %a, %b
  ret i32 %r
}
; after:
define i32 @f(i32 noundef %a, i32 noundef %b, ptr addrspace(1) %p) {
e:
  %r = udiv i32 %a, %b
  br label %l
l:
  store volatile i32 1, ptr addrspace(1) %p
  %z = icmp eq i32 %b, 0
  br i1 %z, label %l, label %x
x:
  ret i32 %r
}
