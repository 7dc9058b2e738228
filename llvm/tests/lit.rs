//! What only a test's other bodies can tell of one body.

use waveproof_checker::{Options, Verdict};
use waveproof_llvm::lit;
use waveproof_sim::diagnostic::Source;

#[test]
fn a_test_has_one_llvm_for_all_its_kernels() {
    let kernel = |(n, pointer): (usize, &&str)| {
        format!(
            "define amdgpu_kernel void @k{n}(ptr addrspace(1) %p) {{\n; CHECK-LABEL: k{n}:\n; CHECK: ; %bb.0:\n\
             ; CHECK-NEXT: s_load_dwordx2 s[0:1], {pointer}, 0x24\n; CHECK-NEXT: v_mov_b32 v0, 0\n\
             ; CHECK-NEXT: s_waitcnt lgkmcnt(0)\n; CHECK-NEXT: global_store_dword v0, v0, s[0:1]\n\
             ; CHECK-NEXT: s_endpgm\nstore i32 0, ptr addrspace(1) %p\nret void\n}}\n"
        )
    };
    let first_verdict = |pointers: [&str; 3]| {
        let kernels: String = pointers.iter().enumerate().map(kernel).collect();
        let text = format!("; RUN: llc -mtriple=amdgcn -mcpu=gfx900 < %s | FileCheck %s\n{kernels}");
        let test = lit::Test::read(&Source::new("test.ll", &text)).unwrap().unwrap();
        test.check(&test.cases[0], &Options { trials: Some(64), proof: None, ..Options::default() }).report.verdict
    };
    assert_eq!(first_verdict(["s[2:3]"; 3]), Verdict::Tested);
    assert_eq!(first_verdict(["s[2:3]", "s[4:5]", "s[4:5]"]), Verdict::Different);
}

#[test]
fn two_bodies_are_compared_with_the_addresses_of_their_stores() {
    let body = |prefix: &str, offset: u32| {
        format!(
            "; {prefix}-LABEL: f:\n; {prefix}: ; %bb.0:\n; {prefix}-NEXT: s_waitcnt 0\n\
             ; {prefix}-NEXT: global_store_dword v[0:1], v2, off offset:{offset}\n\
             ; {prefix}-NEXT: global_store_dword v[4:5], v2, off\n; {prefix}-NEXT: s_waitcnt 0\n\
             ; {prefix}-NEXT: s_setpc_b64 s[30:31]\n"
        )
    };
    let run = |prefix| format!("; RUN: llc -mtriple=amdgcn -mcpu=gfx900 < %s | FileCheck -check-prefix={prefix} %s\n");
    let stores = "store i32 %a, ptr addrspace(1) %p\nstore i32 %a, ptr addrspace(1) poison\nret void";
    let (runs, bodies) = (run("A") + &run("B"), body("A", 0) + &body("B", 4));
    let text = format!("{runs}define void @f(ptr addrspace(1) %p, i32 %a) {{\n{bodies}{stores}\n}}");
    let test = lit::Test::read(&Source::new("test.ll", &text)).unwrap().unwrap();
    let report = test.check(&test.cases[1], &Options { trials: Some(64), proof: None, ..Options::default() }).report;
    assert!(
        report.verdict == Verdict::Unknown && report.reason.to_string().starts_with("it differs from"),
        "{}",
        report.reason
    );
}
