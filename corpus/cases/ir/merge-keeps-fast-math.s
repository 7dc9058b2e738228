; One product stands for two, and has flags that only one had.
; expect: unknown
; says: `reassoc` on an instruction
; command: check --trials 256 --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"
define float @f(float %x,i1 noundef %c){
 br i1 %c,label %a,label %b
a:
 %y=fmul float %x,3.0
 ret float %y
b:
 %v=fmul reassoc contract float %x,3.0
 ret float %v}
; after:
target triple = "amdgcn-amd-amdhsa"
define float @f(float %x,i1 noundef %c){
 %v=fmul reassoc contract float %x,3.0
 ret float %v}
