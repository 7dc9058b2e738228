; No caller accesses memory through null.
; expect: proved
; command: check --mcpu gfx900 --trials 2048
define ptr @f(ptr %a) {
  %c = icmp eq ptr %a, null
  %r = select i1 %c, ptr null, ptr %a
  ret ptr %r
}
; after:
define ptr @f(ptr %a) {
  ret ptr %a
}
