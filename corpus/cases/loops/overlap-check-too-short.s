; The check counts elements, and some more, where it should count bytes.
; expect: different
; command: check --mcpu gfx900 --assume 'v4 < 64'
define void @f(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr addrspace(1) %q
  %w = add i32 %v, 1
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %i
  store i32 %w, ptr addrspace(1) %at
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}
; after:
define void @f(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %n) {
entry:
  %count = zext i32 %n to i64
  %reach = add i64 %count, 64
  %from = ptrtoint ptr addrspace(1) %p to i64
  %to = ptrtoint ptr addrspace(1) %q to i64
  %gap = sub i64 %to, %from
  %overlaps = icmp ult i64 %gap, %reach
  %first = load i32, ptr addrspace(1) %q
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr addrspace(1) %q
  %u = select i1 %overlaps, i32 %v, i32 %first
  %w = add i32 %u, 1
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %i
  store i32 %w, ptr addrspace(1) %at
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}
