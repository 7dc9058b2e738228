; Functions and kernels that every llc since 14 compiles, with a table, a branch, a loop, LDS and a barrier.
target triple = "amdgcn-amd-amdhsa"
@table = internal addrspace(4) constant [4 x i32] [i32 3, i32 1, i32 4, i32 15], align 4
@tile = internal addrspace(3) global [64 x i32] undef, align 4

define i32 @mix(i32 %a, i32 %b) #0 {
  %x = xor i32 %a, %b
  %s = lshr i32 %x, 7
  %m = mul i32 %s, 1000003
  %r = add i32 %m, %a
  ret i32 %r
}

define float @scale(float %a, float %b, i32 %n) #0 {
  %c = icmp sgt i32 %n, 3
  br i1 %c, label %then, label %end
then:
  %f = call float @llvm.fma.f32(float %a, float %b, float 2.5)
  br label %end
end:
  %r = phi float [ %f, %then ], [ %a, %0 ]
  ret float %r
}

define i32 @lookup(i32 %i) #0 {
  %j = and i32 %i, 3
  %p = getelementptr [4 x i32], ptr addrspace(4) @table, i32 0, i32 %j
  %v = load i32, ptr addrspace(4) %p
  ret i32 %v
}

define i64 @wide(i64 %a, i16 %h) #0 {
  %t = add i16 %h, 77
  %z = zext i16 %t to i64
  %r = mul i64 %a, %z
  ret i64 %r
}

define amdgpu_kernel void @sum(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out, i32 %n) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %bound = and i32 %n, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %acc = phi i32 [ 0, %entry ], [ %total, %loop ]
  %k = add i32 %i, %id
  %p = getelementptr i32, ptr addrspace(1) %in, i32 %k
  %v = load i32, ptr addrspace(1) %p
  %total = add i32 %acc, %v
  %next = add i32 %i, 1
  %more = icmp ule i32 %next, %bound
  br i1 %more, label %loop, label %end
end:
  %q = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %total, ptr addrspace(1) %q
  ret void
}

define amdgpu_kernel void @swap(ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %l = and i32 %id, 63
  %p = getelementptr [64 x i32], ptr addrspace(3) @tile, i32 0, i32 %l
  store i32 %l, ptr addrspace(3) %p
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %o = xor i32 %l, 1
  %p2 = getelementptr [64 x i32], ptr addrspace(3) @tile, i32 0, i32 %o
  %v = load i32, ptr addrspace(3) %p2
  %q = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %v, ptr addrspace(1) %q
  ret void
}
declare float @llvm.fma.f32(float, float, float)
declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()
attributes #0 = { nounwind }
