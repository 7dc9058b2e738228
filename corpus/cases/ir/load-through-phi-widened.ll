; Either object may have only two bytes.
; expect: different
; says: outside the object
; command: check --mcpu gfx900 --trials 2048
define i16 @f(ptr addrspace(1) %p, ptr addrspace(1) %q, i1 %c) {
e:
  br i1 %c, label %a, label %j
a:
  br label %j
j:
  %x = phi ptr addrspace(1) [ %p, %a ], [ %q, %e ]
  %r = load i16, ptr addrspace(1) %x, align 4
  ret i16 %r
}
; after:
define i16 @f(ptr addrspace(1) %p, ptr addrspace(1) %q, i1 %c) {
e:
  br i1 %c, label %a, label %j
a:
  br label %j
j:
  %x = phi ptr addrspace(1) [ %p, %a ], [ %q, %e ]
  %w = load <2 x i16>, ptr addrspace(1) %x, align 4
  %r = extractelement <2 x i16> %w, i32 0
  ret i16 %r
}
