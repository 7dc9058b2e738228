; Bit 3 of an address that is aligned to 4 bytes is not known.
; expect: unknown
; says: page boundaries
; command: check --mcpu gfx900
@t = external addrspace(1) global i32, align 4
define i32 @f() {
  %a = ptrtoint ptr addrspace(1) @t to i32
  %b = and i32 %a, 8
  ret i32 %b
}
; after:
@t = external addrspace(1) global i32, align 4
define i32 @f() {
  %a = ptrtoint ptr addrspace(1) @t to i32
  %b = and i32 %a, 8
  ret i32 0
}
