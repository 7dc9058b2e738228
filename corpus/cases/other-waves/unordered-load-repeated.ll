; The two uses of one atomic load must see the same value.
; expect: unknown
; says: before it is loaded again
; command: check --trials 256 --mcpu gfx900
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(1) %p, ptr addrspace(1) noalias %q) {
%a = load atomic i32, ptr addrspace(1) %p unordered, align 4, !noundef !0
store i32 %a, ptr addrspace(1) %q
ret i32 %a
}
!0 = !{}
; after:
target triple = "amdgcn-amd-amdhsa"
define i32 @f(ptr addrspace(1) %p, ptr addrspace(1) noalias %q) {
%a = load atomic i32, ptr addrspace(1) %p unordered, align 4, !noundef !0
store i32 %a, ptr addrspace(1) %q
%b = load atomic i32, ptr addrspace(1) %p unordered, align 4, !noundef !0
ret i32 %b
}
!0 = !{}
