; Poison does not refine a frozen value.
; expect: different
; command: check --mcpu gfx1100
define i32 @f(i32 %x) {
  %y = add nsw i32 %x, 1
  %r = freeze i32 %y
  ret i32 %r
}
; after:
define i32 @f(i32 %x) {
  %y = add nsw i32 %x, 1
  ret i32 %y
}
