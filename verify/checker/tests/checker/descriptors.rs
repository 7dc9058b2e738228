//! One edit at a time to a kernel's descriptor, metadata or configuration, against assembly and against IR.

use waveproof_checker::Verdict::{self, *};
use waveproof_checker::contract::Request;
use waveproof_checker::refine::check_against_ir;
use waveproof_checker::{Options, Report, check_modules};
use waveproof_sim::asm::{self, TargetRequest};
use waveproof_sim::diagnostic::Source;
use waveproof_sim::run;

const IR: &str = r#"target triple = "amdgcn-amd-amdhsa"
@shared = internal addrspace(3) global [2 x i32] poison
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %a, half %b) {
  %slot = getelementptr i32, ptr addrspace(3) @shared, i32 1
  store i32 %a, ptr addrspace(3) %slot
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %groups = load i32, ptr addrspace(4) %hidden
  %offset_address = getelementptr i8, ptr addrspace(4) %hidden, i64 40
  %offset = load i32, ptr addrspace(4) %offset_address
  %sum = add i32 %groups, %offset
  store i32 %sum, ptr addrspace(1) %out
  %scaled = fmul half %b, 0xH7000
  %next = getelementptr i32, ptr addrspace(1) %out, i64 1
  store half %scaled, ptr addrspace(1) %next
  ret void
}"#;

/// It spills one word on the way.
const KERNEL: &str = r#".amdgcn_target "amdgcn-amd-amdhsa--gfx942"
k:
  s_load_dwordx4 s[4:7], s[0:1], 0
  s_load_dword s8, s[0:1], 16
  s_load_dword s9, s[0:1], 56
  s_waitcnt lgkmcnt(0)
  s_add_i32 s8, s8, s9
  v_mov_b32 v0, 0
  v_mov_b32 v9, s6
  v_mov_b32 v1, s8
  ds_write_b32 v0, v9 offset:4
  scratch_store_dword off, v1, off offset:4
  scratch_load_dword a1, off, off offset:4
  v_mov_b32 v2, s7
  v_mul_f16 v2, 0x7000, v2
  s_waitcnt vmcnt(0)
  global_store_dword v0, a1, s[4:5]
  global_store_short v0, v2, s[4:5] offset:4
  s_endpgm
.amdhsa_kernel k
  .amdhsa_group_segment_fixed_size 8
  .amdhsa_private_segment_fixed_size 8
  .amdhsa_enable_private_segment 1
  .amdhsa_kernarg_size 272
  .amdhsa_user_sgpr_count 2
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 18
  .amdhsa_accum_offset 16
  .amdhsa_next_free_sgpr 10
  .amdhsa_float_denorm_mode_32 3
  .amdhsa_fp16_overflow 0
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .symbol: k.kd
    .name: k
    .kernarg_segment_size: 272
    .private_segment_fixed_size: 8
    .wavefront_size: 64
    .max_flat_workgroup_size: 1024
    .vgpr_spill_count: 1
    .args:
      - { .offset: 0, .size: 8, .value_kind: global_buffer }
      - { .offset: 8, .size: 4, .value_kind: by_value }
      - { .offset: 12, .size: 2, .value_kind: by_value }
      - { .offset: 16, .size: 4, .value_kind: hidden_block_count_x }
      - { .offset: 56, .size: 8, .value_kind: hidden_global_offset_x }
      - { .offset: 96, .size: 8, .value_kind: hidden_hostcall_buffer }
.end_amdgpu_metadata
"#;

/// What to replace and with what, the verdict (a proof counts as tested), and a part of its reason.
type Edit = (&'static str, &'static str, Verdict, &'static str);

#[rustfmt::skip]
const EDITS: &[Edit] = &[
    ("", "", Tested, ""),
    ("vgpr 18", "vgpr 64", Tested, ""),
    ("spill_count: 1", "spill_count: 0", Tested, ""),
    ("group_segment_fixed_size 8", "group_segment_fixed_size 1024", Tested, ""),
    ("hidden_hostcall_buffer", "hidden_none", Tested, ""),
    ("fp16_overflow 0", "fp16_overflow 1", Different, "bff"),
    ("accum_offset 16", "accum_offset 8", Different, "v9 is beyond the 8"),
    ("vgpr 18", "vgpr 16", Different, "a1 is beyond the 0"),
    ("vgpr 18", "vgpr 17", Unknown, "uses 2 AGPRs and declares 1"),
    ("vgpr 18", "vgpr 256", Unknown, "next_free_vgpr"),
    ("sgpr 10", "sgpr 2", Different, "is beyond the 8"),
    ("sgpr 10", "sgpr 9", Unknown, "uses 10 SGPRs and declares 9"),
    ("private_segment_fixed_size 8", "private_segment_fixed_size 4", Different, "4 bytes of scratch"),
    ("private_segment_fixed_size: 8", "private_segment_fixed_size: 4", Different, "4 bytes of scratch"),
    ("enable_private_segment 1", "enable_private_segment 0", Different, "0 bytes of scratch"),
    ("group_segment_fixed_size 8", "group_segment_fixed_size 4", Different, "4 bytes of LDS"),
    ("group_segment_fixed_size 8", "group_segment_fixed_size 65540", Different, "at most 65536"),
    ("user_sgpr_count 2", "user_sgpr_count 1", Different, "inputs take 2"),
    ("kernarg_size 272", "kernarg_size 12", Different, "take 14 bytes"),
    ("kernarg_size 272", "kernarg_size 32", Unknown, "hidden_global_offset_x"),
    ("wavefront_size: 64", "wavefront_size: 32", Different, "64 lanes"),
    (".offset: 12", ".offset: 14", Different, "the offset of argument 3 is 12 before and 14 after"),
    (".offset: 12", ".offset: 10", Different, "overlap"),
    ("8, .size: 4", "8, .size: 2", Different, "the size of argument 2"),
    ("global_buffer", "by_value", Different, "the kind of argument 1"),
    ("global_buffer", "global_buffer, .is_restrict: true", Unknown, "restrict"),
    ("global_buffer", "global_buffer, .is_const: true", Unknown, "read-only"),
    ("global_buffer", "global_buffer, .actual_access: read_only", Unknown, "read-only"),
    ("hidden_block_count_x", "hidden_block_count_y", Different, ""),
    ("hidden_block_count_x", "hidden_none", Different, ""),
    ("hidden_global_offset_x", "hidden_none", Unknown, "hidden_global_offset_x"),
    (".name: k", ".name: other", Unknown, ".name"),
    (".name: k", ".name: k\n    .uniform_work_group_size: 1", Different, "the dispatch is invalid"),
    (".name: k", ".name: k\n    .max_num_workgroups_x: 4", Unknown, "max_num_workgroups_x"),
    (".name: k", ".name: k\n    .reqd_workgroup_size: [64, 1, 1]", Different, "dispatch"),
    (".name: k", ".name: k\n    .newer_key: 1", Unknown, ".newer_key"),
    (".symbol: k.kd", ".symbol: other.kd", Different, ""),
    ("fp16_overflow 0", "exception_fp_ieee_inexact 1", Unknown, "exception_fp_ieee_inexact"),
    ("fp16_overflow 0", "tg_split 1", Unknown, "tg_split"),
    ("fp16_overflow 0", "newer_field 1", Unknown, "newer_field"),
    ("fp16_overflow 0", "newer_field 0", Tested, ""),
];

fn brief() -> Options {
    Options { trials: Some(128), ..Options::default() }
}

fn against_code(mcpu: Option<&str>, before: &str, after: &str) -> Report {
    let sources = [&Source::new("before.s", before), &Source::new("after.s", after)];
    let modules = asm::parse_pair(sources, &TargetRequest { mcpu: mcpu.map(str::to_owned), wave: None }).unwrap();
    check_modules(&modules, None, &Request::default(), &brief()).unwrap().remove(0)
}

fn check_each(text: &str, edits: &[Edit], check: impl Fn(&str) -> Report) {
    let fault = |&(old, new, verdict, says): &Edit| {
        assert!(text.contains(old), "{old}");
        let report = check(&text.replacen(old, new, 1));
        let is_right = report.verdict.max(Tested) == verdict && report.reason.to_string().contains(says);
        (!is_right).then(|| format!("`{new}` is {}: {}", report.verdict, report.reason))
    };
    let faults: Vec<String> = edits.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_field_is_held_against_assembly() {
    check_each(KERNEL, EDITS, |after| against_code(None, KERNEL, after));
}

#[test]
fn each_field_is_held_against_ir() {
    let ir = waveproof_ir::parse(&Source::new("k.ll", IR)).unwrap();
    // Without any metadata, the IR does not know the version of its hidden arguments.
    let edits: Vec<Edit> = EDITS.iter().copied().filter(|edit| !edit.0.starts_with(".symbol")).collect();
    check_each(KERNEL, &edits, |after| {
        let code = asm::parse(&Source::new("after.s", after), &TargetRequest::default()).unwrap();
        check_against_ir(&ir, &code, None, &Request::default(), &brief()).unwrap().remove(0)
    });
}

#[test]
fn lds_beyond_both_sides_may_be_dynamic() {
    let sized = |size: &str| KERNEL.replace("group_segment_fixed_size 8", &format!("group_segment_fixed_size {size}"));
    assert_eq!(against_code(None, &sized("0"), &sized("0")).verdict, Proved);
    let moved = against_code(None, &sized("4"), &sized("0"));
    assert_eq!((moved.verdict, moved.reason.to_string().contains("dynamic LDS")), (Unknown, true), "{}", moved.reason);
}

#[test]
fn a_run_shows_the_lack_of_lds() {
    let short = KERNEL.replace("group_segment_fixed_size 8", "group_segment_fixed_size 4");
    let state = against_code(None, KERNEL, &short).counterexample.unwrap().state;
    assert_eq!(state.to_json()["dynamic_lds"], 0);
    let [before, after] = [KERNEL, &short].map(|text| {
        let module = asm::parse(&Source::new("k.s", text), &TargetRequest::default()).unwrap();
        run::run(&module, &module.functions[0], &state, run::Options::default()).err().map(|stopped| stopped.reason)
    });
    assert_eq!((before, after.as_deref()), (None, Some("an access is beyond the 4 bytes of LDS that are reserved")));
}

#[test]
fn mesas_registers_are_held_too() {
    let shader = ".section .AMDGPU.config\n.long 47176\n.long 0xaf0001\n.long 47180\n.long 0x88\n.long 4\n.long 0
        .text\nk:\nv_mov_b32 v5, s2\nglobal_store_dword v0, v5, s[0:1]\ns_endpgm";
    let edits = [
        ("0xaf0001", "0xaf0002", Tested, ""),
        (".long 0\n", ".long 3\n", Tested, ""),
        ("0xaf0001", "0xaf0000", Different, "v5 is beyond the 4"),
        ("0x88", "0x84", Unknown, "user_sgpr_count"),
        ("0x88", "0x1000088", Unknown, "exception_fp_ieee_invalid_op"),
    ];
    check_each(shader, &edits, |after| against_code(Some("gfx900"), shader, after));
}

#[test]
fn an_original_that_always_breaks_a_rule_is_not_compared() {
    let code = |value: u32| {
        format!("s_cbranch_scc0 end\ns_load_dword s0, s[2:3], -4\ns_waitcnt 0\ns_add_u32 s0, s0, {value}\nend:")
    };
    let report = against_code(Some("gfx900"), &code(1), &code(2));
    assert_eq!(
        (report.verdict, report.reason.to_string().contains("less than zero")),
        (Unknown, true),
        "{}",
        report.reason
    );
    assert_eq!(against_code(Some("gfx1100"), &code(1), &code(1)).verdict, Unknown);
}
