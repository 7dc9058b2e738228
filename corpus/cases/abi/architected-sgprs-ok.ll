; With +architected-sgprs the group's id is in ttmp9 on any processor.
; expect: equivalent
; waveproof: --mcpu gfx942
target triple = "amdgcn-amd-amdhsa"
define i32 @group_plus(i32 %n) "target-features"="+architected-sgprs" {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %r = add i32 %group, %n
  ret i32 %r
}
; after:
group_plus:
    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    v_add_u32_e32 v0, ttmp9, v0
    s_setpc_b64 s[30:31]
