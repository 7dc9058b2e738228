; The linker may pick a copy that still has a load which this one has lost.
; expect: unknown
; says: another copy
; command: check --mcpu gfx900 --trials 2048
define linkonce_odr i32 @f(i32 %a) {
  ret i32 %a
}
; after:
define linkonce_odr i32 @f(i32 %a) memory(none) {
  ret i32 %a
}
