; The field is an int, and the store says float.
; expect: unknown
; says: !tbaa
; command: check --mcpu gfx900 --trials 256 --no-prove
define void @f(ptr addrspace(1) %p, ptr addrspace(4) %q) {
  call void @llvm.memcpy.p1.p4.i64(ptr addrspace(1) align 4 %p, ptr addrspace(4) align 4 %q, i64 4, i1 false), !tbaa.struct !5
  ret void
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{i64 0, i64 4, !3}
; after:
define void @f(ptr addrspace(1) %p, ptr addrspace(4) %q) {
  %v = load <4 x i8>, ptr addrspace(4) %q, align 4
  store <4 x i8> %v, ptr addrspace(1) %p, align 4, !tbaa !4
  ret void
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{i64 0, i64 4, !3}
