; Callers in other modules still use the old convention.
; expect: unknown
; says: calling convention
; command: check --trials 256 --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"
define  i32 @f(i32 %a) {
 ret i32 %a}
; after:
target triple = "amdgcn-amd-amdhsa"
define fastcc i32 @f(i32 %a) {
 ret i32 %a}
