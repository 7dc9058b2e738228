; A store of an i1 leaves the other seven bits unspecified.
; expect: unknown
; says: part of a byte
; command: check --mcpu gfx900 --trials 2048
define i8 @f(ptr addrspace(1) %p, i1 %c) {
  %z = zext i1 %c to i8
  store i8 %z, ptr addrspace(1) %p
  ret i8 0
}
; after:
define i8 @f(ptr addrspace(1) %p, i1 %c) {
  %z = zext i1 %c to i8
  store i1 %c, ptr addrspace(1) %p
  ret i8 0
}
