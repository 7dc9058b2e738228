; %b may be just past the end of another object.
; expect: different
; says: a caller accesses
; command: check --mcpu gfx900 --trials 2048
define ptr @f(ptr %a, ptr %b) {
  %c = icmp eq ptr %a, %b
  %r = select i1 %c, ptr %a, ptr %b
  ret ptr %r
}
; after:
define ptr @f(ptr %a, ptr %b) {
  %c = icmp eq ptr %a, %b
  %r = select i1 %c, ptr %a, ptr %b
  ret ptr %b
}
