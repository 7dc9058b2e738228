%T = type { i8, [2 x <2 x half>] }
@g = addrspace(4) constant [2 x i32] [i32 1, i32 2]
define i64 @f(i32 %n, ptr addrspace(1) %p, double %d) #0 {
  %a = alloca %T, addrspace(5)
  br label %loop
loop:
  %i = phi i32 [0, %0], [%j, %loop]
  %q = getelementptr inbounds %T, ptr addrspace(1) %p, i32 %i, i32 1
  %v = load <2 x half>, ptr addrspace(1) %q, align 4
  %s = call <2 x half> @llvm.fma.v2f16(<2 x half> %v, <2 x half> splat (half 0xH3C00), <2 x half> undef)
  store <2 x half> %s, ptr addrspace(5) %a
  %k = load i32, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @g, i64 4), !range !0
  %j = call i32 @llvm.amdgcn.readlane.i32(i32 %k, i32 %i)
  %c = icmp ult i32 %j, %n
  br i1 %c, label %loop, label %end
end:
  %r = fptosi double %d to i64
  ret i64 %r
}
attributes #0 = { "amdgpu-ieee"="false" denormal_fpenv(float: preservesign) }
!0 = !{i32 0, i32 9}

target triple = "amdgcn-amd-amdhsa"
@s = addrspace(3) global [4 x i32] poison, align 16
@t = addrspace(4) constant <{ [3 x i8], float }> <{ [3 x i8] c"a\00b", float 1.5 }>
define amdgpu_kernel void @k(ptr addrspace(1) noalias %p, ptr addrspace(4) byref(i64) %r, i8 %x) !reqd_work_group_size !1 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw add ptr addrspace(3) @s, i32 %id syncscope("agent") seq_cst
  %pair = cmpxchg ptr addrspace(1) %p, i32 %old, i32 7 acquire monotonic
  %won = extractvalue { i32, i1 } %pair, 1
  call void @llvm.memcpy.p1.p4.i64(ptr addrspace(1) %p, ptr addrspace(4) @t, i64 7, i1 false)
  %flat = addrspacecast ptr addrspace(1) %p to ptr
  switch i8 %x, label %a [i8 1, label %b]
a:
  store volatile i1 %won, ptr %flat
  ret void
b:
  unreachable
}
!1 = !{i32 64, i32 1, i32 1}

define amdgpu_ps { <3 x i16>, float } @v(<4 x i16> inreg %a, float nofpclass(nan) %f, i32 range(i32 0, 4) %i) {
  %e = extractelement <4 x i16> %a, i32 %i
  %b = insertelement <4 x i16> %a, i16 %e, i32 1
  %s = shufflevector <4 x i16> %b, <4 x i16> poison, <3 x i32> <i32 0, i32 poison, i32 3>
  %c = fcmp nnan olt float %f, 0x7FF0000000000000
  %t = select i1 %c, <3 x i16> %s, <3 x i16> zeroinitializer
  %w = bitcast <4 x i16> %a to i64
  %o = call { i64, i1 } @llvm.umul.with.overflow.i64(i64 %w, i64 -3)
  %h = fptrunc float %f to bfloat
  %g = fpext bfloat %h to float
  %l = call float @llvm.ldexp.f32.i32(float %g, i32 %i)
  %m = call float asm "v_mov_b32 $0, $1", "=v,v"(float %l)
  %r = insertvalue { <3 x i16>, float } undef, <3 x i16> %t, 0
  %z = insertvalue { <3 x i16>, float } %r, float %m, 1
  ret { <3 x i16>, float } %z
}

define i32 @w(i32 %a, i128 %b, <2 x float> %c) {
  %d = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %a, i32 273, i32 15, i32 15, i1 true)
  %e = call i32 @llvm.amdgcn.ubfe.i32(i32 %d, i32 3, i32 %a)
  %f = lshr exact i128 %b, 70
  %g = trunc nuw i128 %f to i32
  %h = call i32 @llvm.fshl.i32(i32 %e, i32 %g, i32 %a)
  %i = call <2 x i1> @llvm.is.fpclass.v2f32(<2 x float> %c, i32 3)
  %j = call i1 @llvm.vector.reduce.or.v2i1(<2 x i1> %i)
  %k = call i32 @llvm.amdgcn.ballot.i32(i1 %j)
  %l = sdiv i32 %h, %k
  %m = freeze i32 %l
  ret i32 %m
}
