; An argument may be poison, which select stops and `and` does not.
; expect: different
; command: check --mcpu gfx1100
define i1 @f(i1 %c, i1 %x) {
  %r = select i1 %c, i1 %x, i1 false
  ret i1 %r
}
; after:
define i1 @f(i1 %c, i1 %x) {
  %r = and i1 %c, %x
  ret i1 %r
}
