; Code that needs the rarer waits, for conformance-hazards. `; for PATTERN` starts a part for those processors.

@shared = internal addrspace(3) global [256 x i32] poison

define hidden i32 @callee(ptr addrspace(1) %p, i32 %x) noinline {
  %a = load i32, ptr addrspace(1) %p
  %r = add i32 %a, %x
  ret i32 %r
}

define hidden i32 @caller(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %a = load i32, ptr addrspace(1) %q
  %b = call i32 @callee(ptr addrspace(1) %p, i32 %a)
  %c = tail call i32 @callee(ptr addrspace(1) %q, i32 %b)
  ret i32 %c
}

define amdgpu_cs void @exchange(ptr addrspace(1) inreg %p, i32 %id, i32 inreg %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %from = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %mine = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  %theirs = getelementptr i32, ptr addrspace(3) @shared, i32 %i
  %a = load i32, ptr addrspace(1) %from
  store i32 %a, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %b = load i32, ptr addrspace(3) %theirs
  %odd = icmp ugt i32 %b, %id
  br i1 %odd, label %keep, label %latch
keep:
  %q = udiv i32 %b, %a
  store i32 %q, ptr addrspace(1) %from
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define amdgpu_cs float @waterfall(<4 x i32> %descriptor, i32 %offset, i32 %lane) {
  %a = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %descriptor, i32 %offset, i32 0, i32 0)
  %b = call float @llvm.amdgcn.readlane.f32(float %a, i32 %lane)
  %c = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %descriptor, i32 16, i32 0)
  %r = fdiv float %b, %c
  ret float %r
}

define amdgpu_cs float @scalar_buffer(i32 %base) {
  %s = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %base)
  %descriptor = insertelement <4 x i32> <i32 0, i32 0, i32 -1, i32 7>, i32 %s, i32 0
  %r = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %descriptor, i32 16, i32 0)
  ret float %r
}

define amdgpu_cs i32 @mode(i32 inreg %x) {
  call void @llvm.amdgcn.s.setreg(i32 2049, i32 %x)
  call void @llvm.amdgcn.s.setreg(i32 2177, i32 1)
  %r = call i32 @llvm.amdgcn.s.getreg(i32 2049)
  call void @llvm.amdgcn.s.sendmsg(i32 1, i32 %r)
  ret i32 %r
}

define amdgpu_cs i32 @indexed(<16 x i32> inreg %table, i32 inreg %index) {
  %r = extractelement <16 x i32> %table, i32 %index
  ret i32 %r
}

define amdgpu_cs void @wide_stores(ptr addrspace(1) %p, <4 x i32> %v) {
  store <4 x i32> %v, ptr addrspace(1) %p
  %q = getelementptr <4 x i32>, ptr addrspace(1) %p, i32 1
  %w = add <4 x i32> %v, splat (i32 1)
  store <4 x i32> %w, ptr addrspace(1) %q
  ret void
}

; for gfx[789]|gfx1
define i32 @generic(ptr %p, ptr %q, ptr addrspace(3) %l) {
  %a = load i32, ptr %p
  %b = load i32, ptr addrspace(3) %l
  %c = load i32, ptr %q
  %d = mul i32 %a, %b
  %r = xor i32 %c, %d
  ret i32 %r
}

; for gfx[678]|gfx900|gfx1
define amdgpu_ps void @textured(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %s, float %t, i32 %x) {
  %a = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 0, i32 0, i32 0)
  %b = call <4 x float> @llvm.amdgcn.image.load.1d.v4f32.i32(i32 15, i32 %x, <8 x i32> %image, i32 0, i32 0)
  %n = call i32 @llvm.amdgcn.image.atomic.add.1d.i32.i32(i32 %x, i32 %x, <8 x i32> %image, i32 0, i32 0)
  call void @llvm.amdgcn.image.store.1d.v4f32.i32(<4 x float> %b, i32 15, i32 %n, <8 x i32> %image, i32 0, i32 0)
  %c = fmul <4 x float> %a, %b
  %r = extractelement <4 x float> %c, i32 0
  %g = extractelement <4 x float> %c, i32 3
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %r, float %g, float %r, float %g, i1 0, i1 0)
  %h = call float @llvm.amdgcn.image.load.1d.f32.i32(i32 1, i32 %n, <8 x i32> %image, i32 0, i32 0)
  call void @llvm.amdgcn.exp.f32(i32 1, i32 15, float %h, float %h, float %h, float %h, i1 1, i1 1)
  ret void
}

define amdgpu_vs float @position(float %x, float %y) {
  call void @llvm.amdgcn.exp.f32(i32 12, i32 15, float %x, float %y, float %x, float %y, i1 0, i1 0)
  %z = fadd float %x, %y
  call void @llvm.amdgcn.exp.f32(i32 13, i32 15, float %z, float %z, float %z, float %z, i1 1, i1 0)
  %r = fmul float %z, %y
  ret float %r
}

; for gfx[678]|gfx900|gfx10
define amdgpu_ps float @interpolated(i32 inreg %m0, float %i, float %j) {
  %a = call float @llvm.amdgcn.interp.p1(float %i, i32 0, i32 0, i32 %m0)
  %r = call float @llvm.amdgcn.interp.p2(float %a, float %j, i32 0, i32 0, i32 %m0)
  ret float %r
}

; for gfx1[12]
define amdgpu_ps float @parameters(i32 inreg %m0, float %i, float %j, ptr addrspace(1) %p, float %x) {
  %y = fmul float %x, %i
  store volatile float %y, ptr addrspace(1) %p
  %a = call float @llvm.amdgcn.lds.param.load(i32 0, i32 0, i32 %m0)
  %b = call float @llvm.amdgcn.lds.param.load(i32 1, i32 0, i32 %m0)
  %c = call float @llvm.amdgcn.interp.inreg.p10(float %a, float %i, float %a)
  %d = call float @llvm.amdgcn.interp.inreg.p2(float %b, float %j, float %c)
  %e = call float @llvm.amdgcn.lds.direct.load(i32 %m0)
  %r = fadd float %d, %e
  ret float %r
}

; for gfx90a|gfx9[45]
define i32 @dots(i32 %a, i32 %b, i32 %c, ptr addrspace(1) %p) {
  %d = call i32 @llvm.amdgcn.udot4(i32 %a, i32 %b, i32 %c, i1 0)
  %e = call i32 @llvm.amdgcn.udot4(i32 %b, i32 %c, i32 %d, i1 0)
  %f = call i32 @llvm.amdgcn.udot4(i32 %e, i32 %c, i32 %a, i1 0)
  store i32 %f, ptr addrspace(1) %p
  %g = call i32 @llvm.amdgcn.udot8(i32 %f, i32 %c, i32 %a, i1 0)
  %r = mul i32 %g, %a
  ret i32 %r
}

; for gfx950
define i32 @swapped(i32 %a, i32 %b) {
  %c = add i32 %a, %b
  %pair = call { i32, i32 } @llvm.amdgcn.permlane32.swap(i32 %c, i32 %b, i1 0, i1 0)
  %r = extractvalue { i32, i32 } %pair, 1
  ret i32 %r
}

; for gfx1
define amdgpu_cs float @permuted(i32 %a, i32 %b, i32 inreg %select) {
entry:
  %less = icmp ult i32 %a, %b
  br i1 %less, label %then, label %exit
then:
  %c = call i32 @llvm.amdgcn.permlanex16.i32(i32 %a, i32 %a, i32 %select, i32 %select, i1 0, i1 0)
  br label %exit
exit:
  %d = phi i32 [ %a, %entry ], [ %c, %then ]
  %r = bitcast i32 %d to float
  ret float %r
}
