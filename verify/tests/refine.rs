//! What LLVM IR allows. Each rule has code that takes the freedom, and code that takes too much.

use waveproof_sim::asm::TargetRequest;
use waveproof_sim::diagnostic::Source;
use waveproof_verify::refine::{check_against_ir, parse_compiled};
use waveproof_verify::{Options, Report, Verdict, lit};

const PASS: Verdict = Verdict::Tested;
const OPEN: Verdict = Verdict::Unknown;
const WRONG: Verdict = Verdict::Different;

/// `;` separates the lines of the IR and `|` those of the code. Code without `s_endpgm` returns.
#[track_caller]
fn assert_on(mcpu: &str, header: &str, body: &str, cases: &[(&str, Verdict)]) {
    let ir = format!("define {header} {{\n{}\n}}", body.replace("; ", "\n").replace("\"\n", "\"; "));
    for &(code, expected) in cases {
        let end = if header.starts_with("amdgpu_") { "" } else { "s_waitcnt 0\ns_setpc_b64 s[30:31]" };
        let report = report(mcpu, &ir, &format!("s_waitcnt 0\n{}\n{end}", code.replace('|', "\n")), 2048);
        assert_eq!(report.verdict.max(PASS), expected, "{code}: {}", report.reason);
    }
}

fn report(mcpu: &str, ir: &str, code: &str, trials: u64) -> Report {
    let ir = waveproof_ir::parse(&Source::new("test.ll", ir)).unwrap();
    let module =
        parse_compiled(&Source::new("test.s", code), &TargetRequest { mcpu: Some(mcpu.into()), wave: None }).unwrap();
    let options = Options { trials: Some(trials), proof: Some(lit::PROOF), ..Options::default() };
    check_against_ir(&ir, &module, None, &Default::default(), &options).unwrap().remove(0)
}

#[track_caller]
fn assert(header: &str, body: &str, cases: &[(&str, Verdict)]) {
    assert_on("gfx900", header, body, cases);
}

#[test]
fn poison_is_free_element_by_element() {
    let body = "%r = insertelement <2 x i16> %a, i16 poison, i32 1; ret <2 x i16> %r";
    assert(
        "<2 x i16> @f(<2 x i16> %a)",
        body,
        &[("v_or_b32 v0, 0x10000, v0", PASS), ("v_or_b32 v0, 0x8000, v0", WRONG)],
    );
    let body = "%r = add nuw i32 %a, %b; store i32 %r, ptr addrspace(1) %p; ret void";
    let store = |add: &str| format!("{add}|global_store_dword v[2:3], v0, off");
    let cases = [(&*store("v_add_u32 v0, v0, v1 clamp"), PASS), (&*store("v_add_i32 v0, v0, v1 clamp"), WRONG)];
    assert("void @f(i32 %a, i32 %b, ptr addrspace(1) %p)", body, &cases);
}

#[test]
fn code_that_spills_through_the_scratch_descriptor_must_keep_it() {
    let spill = |temporary: &str| format!("buffer_store_dword v0, off, s[0:3], s32|s_mov_b32 {temporary}, 0");
    assert("i32 @f(i32 %a)", "ret i32 %a", &[(&spill("s4"), PASS), (&spill("s3"), WRONG)]);
}

#[test]
fn proofs_know_the_free_bits_of_stores_and_no_more() {
    let ir = "define void @f(i32 %a, i32 %b, ptr addrspace(1) %p) {\n%r = shl i32 %a, %b\nstore i32 %r, ptr addrspace(1) %p\nret void\n}";
    for (limit, expected) in [(31, Verdict::Proved), (30, WRONG)] {
        let code = format!(
            "s_waitcnt 0\nv_min_u32 v1, {limit}, v1\nv_lshlrev_b32 v0, v1, v0\nglobal_store_dword v[2:3], v0, off\ns_waitcnt 0\ns_setpc_b64 s[30:31]"
        );
        assert_eq!(report("gfx900", ir, &code, 1).verdict, expected);
    }
}

#[test]
fn a_later_store_ends_the_freedom() {
    let body = "store i32 poison, ptr addrspace(1) %p; store i16 1, ptr addrspace(1) %p; ret void";
    let cases = [
        ("v_mov_b32 v2, 1|global_store_short v[0:1], v2, off", PASS),
        ("v_mov_b32 v2, 1|global_store_byte v[0:1], v2, off", WRONG),
    ];
    assert("void @f(ptr addrspace(1) %p)", body, &cases);
}

#[test]
fn undef_is_free_bit_by_bit_and_freeze_is_one_choice() {
    assert("i32 @f()", "%r = and i32 undef, 6; ret i32 %r", &[("v_mov_b32 v0, 4", PASS), ("v_mov_b32 v0, 1", WRONG)]);
    assert(
        "i32 @f()",
        "%x = freeze i32 poison; %r = and i32 %x, 6; ret i32 %r",
        &[("v_mov_b32 v0, 4", PASS), ("v_mov_b32 v0, 1", WRONG)],
    );
    assert(
        "i32 @f()",
        "%x = freeze i32 poison; %r = xor i32 %x, %x; ret i32 %r",
        &[("v_mov_b32 v0, 0", PASS), ("v_mov_b32 v0, 1", OPEN)],
    );
}

#[test]
fn copies_of_a_frozen_value_are_not_each_free() {
    let body = "%x = freeze <1 x i32> poison; %r = shufflevector <1 x i32> %x, <1 x i32> poison, <2 x i32> zeroinitializer; \
                ret <2 x i32> %r";
    assert("<2 x i32> @f()", body, &[("v_mov_b32 v0, 0|v_mov_b32 v1, 0", PASS), ("s_nop 0", OPEN)]);
    assert("signext i8 @f()", "%x = freeze i8 poison; ret i8 %x", &[("v_mov_b32 v0, 0", PASS), ("s_nop 0", OPEN)]);
}

#[test]
fn a_call_whose_result_is_unused_is_not_dead() {
    let atomic =
        "%r = call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 1, <4 x i32> %b, i32 0, i32 0, i32 0); ret void";
    assert("void @f(<4 x i32> inreg %b)", atomic, &[("s_nop 0", OPEN)]);
    assert("void @f()", "%r = call i32 @g(); ret void", &[("s_nop 0", OPEN)]);
    assert("void @f(float %a)", "%r = call float @llvm.pow.f32(float %a, float %a); ret void", &[("s_nop 0", PASS)]);
}

#[test]
fn a_call_means_the_body_that_it_calls() {
    let ir = "define i32 @f(i32 %a, i32 %b) {\n%c = icmp eq i32 %a, 7\nbr i1 %c, label %end, label %calls\ncalls:\n\
              %x = call i32 @least(i32 %a, i32 %b)\n%y = call i32 @least(i32 %x, i32 9)\nbr label %end\n\
              end:\n%r = phi i32 [7, %0], [%y, %calls]\nret i32 %r\n}\n\
              define i32 @least(i32 range(i32 0, 99) %p, i32 %q) {\n%c = icmp ult i32 %p, %q\nbr i1 %c, label %p1, label %q1\n\
              p1:\nret i32 %p\nq1:\nret i32 %q\n}";
    let verdict = |ir: &str, least: &str| {
        let code = format!(
            "f:\ns_waitcnt 0\nv_cmp_eq_u32 vcc, 7, v0\n{least}\nv_cndmask_b32 v0, v1, v0, vcc\ns_setpc_b64 s[30:31]"
        );
        report("gfx900", ir, &code, 2048).verdict.max(PASS)
    };
    assert_eq!(verdict(ir, "v_min3_u32 v1, v0, v1, 9"), PASS);
    assert_eq!(verdict(ir, "v_min3_u32 v1, v0, v1, 8"), WRONG);
    let narrow = "v_and_b32 v2, 127, v0\nv_min3_u32 v1, v2, v1, 9";
    assert_eq!(verdict(ir, narrow), PASS);
    assert_eq!(verdict(&ir.replace("range(i32 0, 99)", ""), narrow), WRONG);
    assert_eq!(verdict(&ir.replace("ret i32 %q", "%s = call i32 @least(i32 %q, i32 %p)\nret i32 %s"), narrow), OPEN);
}

#[test]
fn only_arithmetic_frees_a_nan() {
    let header = "float @f(float %a, float %b)";
    assert(
        header,
        "%r = fadd float %a, %b; ret float %r",
        &[("v_add_f32 v0, v1, v0", PASS), ("v_add_f32 v0, v0, v1", PASS)],
    );
    assert(
        header,
        "%r = fmul float %a, 1.0; ret float %r",
        &[("s_nop 0", PASS), ("v_min_f32 v0, 0x7f800000, v0", WRONG)],
    );
    assert(
        header,
        "%r = fneg float %a; ret float %r",
        &[("v_xor_b32 v0, 0x80000000, v0", PASS), ("v_mul_f32 v0, -1.0, v0", WRONG)],
    );
    assert(
        header,
        "%r = call float @llvm.canonicalize.f32(float %a); ret float %r",
        &[("v_max_f32 v0, v0, v0", PASS), ("s_nop 0", WRONG)],
    );
}

#[test]
fn fast_math_raises_no_false_alarm() {
    let header = "float @f(float %a, float %b, float %c)";
    let cases = [
        ("v_fma_f32 v0, v0, v1, v2", PASS),
        ("v_mul_f32 v0, v0, v1|v_add_f32 v0, v0, v2", PASS),
        ("v_fma_f32 v0, v0, v2, v1", WRONG),
    ];
    assert(header, "%r = call float @llvm.fmuladd.f32(float %a, float %b, float %c); ret float %r", &cases);
    assert(header, "%m = fmul contract float %a, %b; %r = fadd contract float %m, %c; ret float %r", &cases);
    assert(header, "%m = fmul float %a, %b; %r = fadd float %m, %c; ret float %r", &[(cases[0].0, WRONG)]);
    assert(header, "%r = fadd nsz float %a, 0.0; ret float %r", &[("s_nop 0", PASS)]);
    assert(header, "%r = fadd float %a, 0.0; ret float %r", &[("s_nop 0", WRONG)]);
    assert("float @f()", "%r = fdiv nsz float 1.0, -0.0; ret float %r", &[("v_mov_b32 v0, 0x7f800000", OPEN)]);
    assert(header, "%r = fdiv arcp float %a, 3.0; ret float %r", &[("v_mul_f32 v0, 0x3eaaaaab, v0", OPEN)]);
}

#[test]
fn a_logarithm_is_near_that_of_the_host() {
    for x in [1e-42f32, 0.3, 1.5, 7e30] {
        for (name, exact) in [("log", f64::from(x).ln()), ("log10", f64::from(x).log10())] {
            let call = format!("call float @llvm.{name}.f32(float {:#018x})", f64::from(x).to_bits());
            let ir = format!("define float @f() {{\n%r = {call}\nret float %r\n}}");
            let verdicts = [-1, 0, 1].map(|ulps| {
                let bits = (exact as f32).to_bits().wrapping_add_signed(ulps);
                report("gfx900", &ir, &format!("s_waitcnt 0\nv_mov_b32 v0, {bits}\ns_setpc_b64 s[30:31]"), 16).verdict
            });
            assert!(verdicts.iter().any(|&it| it <= PASS) && !verdicts.contains(&WRONG), "{name} of {x}: {verdicts:?}");
        }
    }
}

#[test]
fn undefined_inputs_do_not_count_and_none_left_is_no_pass() {
    assert(
        "i32 @f(i32 %a)",
        "%r = udiv i32 %a, %a; ret i32 %r",
        &[("v_mov_b32 v0, 1", PASS), ("v_mov_b32 v0, 0", WRONG)],
    );
    assert("i32 @f(i32 %a)", "%r = udiv i32 %a, 0; ret i32 %r", &[("s_nop 0", OPEN)]);
}

#[test]
fn arguments_follow_the_convention() {
    let widen = "%r = sext i8 %a to i32; ret i32 %r";
    assert("i32 @f(i8 signext %a)", widen, &[("s_nop 0", PASS)]);
    assert("i32 @f(i8 %a)", widen, &[("s_nop 0", WRONG), ("v_bfe_i32 v0, v0, 0, 8", PASS)]);
    assert("zeroext i8 @f(i8 %a)", "ret i8 %a", &[("s_nop 0", WRONG), ("v_and_b32 v0, 255, v0", PASS)]);
    assert("i32 @f(i32 %a, i32 inreg %b)", "ret i32 %b", &[("v_mov_b32 v0, s16", PASS), ("v_mov_b32 v0, s17", WRONG)]);
    let load = |offset: u32| format!("buffer_load_dword v0, off, s[0:3], s32 offset:{offset}");
    assert("i32 @f(<32 x i32> %a, i32 %b)", "ret i32 %b", &[(&load(4), PASS), (&load(0), WRONG)]);
    assert(
        "amdgpu_ps float @f(float %unused, float %a)",
        "%r = fneg float %a; ret float %r",
        &[("v_xor_b32 v0, 0x80000000, v0", PASS), ("v_mov_b32 v0, v0|v_not_b32 v0, v0", WRONG)],
    );
    let cases = [("v_add_f32 v0, v0, v1", PASS), ("v_sub_f32 v0, v0, v1", WRONG)];
    assert_on("gfx700", "half @f(half %a, half %b)", "%r = fadd half %a, %b; ret half %r", &cases);
}

#[test]
fn each_lane_leaves_a_loop_with_its_own_values() {
    let body = "%n = and i32 %a, 7; br label %loop; loop:; %i = phi i32 [0, %0], [%j, %loop]; %j = add i32 %i, 1; \
                %c = icmp ult i32 %i, %n; br i1 %c, label %loop, label %end; end:; ret i32 %j";
    assert(
        "i32 @f(i32 %a)",
        body,
        &[("v_and_b32 v0, 7, v0|v_add_u32 v0, 1, v0", PASS), ("v_and_b32 v0, 7, v0|v_max_u32 v0, 1, v0", WRONG)],
    );
}

#[test]
fn a_ballot_sees_the_lanes_of_its_branch() {
    let body = "%c = icmp eq i32 %a, 0; br i1 %c, label %t, label %e; t:; %m = call i64 @llvm.amdgcn.ballot.i64(i1 true); \
                %r = trunc i64 %m to i32; ret i32 %r; e:; ret i32 poison";
    assert(
        "i32 @f(i32 %a)",
        body,
        &[("v_cmp_eq_u32 vcc, 0, v0|v_mov_b32 v0, vcc_lo", PASS), ("v_mov_b32 v0, exec_lo", WRONG)],
    );
}

#[test]
fn allocas_are_private_and_start_undefined() {
    let body = "%s = alloca [2 x i32], addrspace(5); store i32 %a, ptr addrspace(5) %s; \
                %p = getelementptr i32, ptr addrspace(5) %s, i32 %i; %r = load i32, ptr addrspace(5) %p; ret i32 %r";
    assert(
        "i32 @f(i32 %a, i32 %i)",
        body,
        &[("v_and_b32 v1, 1, v1|v_add_u32 v0, v0, v1", PASS), ("v_mov_b32 v0, v1", WRONG)],
    );
}

#[test]
fn what_no_run_can_show_is_no_pass() {
    let body = "%s = alloca i32, addrspace(5); store volatile i32 1, ptr addrspace(5) %s; ret void";
    assert("void @f()", body, &[("s_nop 0", OPEN)]);
    let body = "%r = call i32 @llvm.amdgcn.permlane64.i32(i32 %a); ret i32 %r";
    assert_on("gfx1100", "i32 @f(i32 %a)", body, &[("v_permlane64_b32 v0, v0", PASS), ("v_mov_b32 v0, 0", OPEN)]);
}

#[test]
fn a_bare_kernel_has_its_argument_pointer_inferred() {
    let code = |pointer: &str, value: &str| {
        format!(
            "s_load_dwordx4 s[0:3], {pointer}, 0x24|v_mov_b32 v1, 0|s_waitcnt 0|v_mov_b32 v0, {value}|global_store_dword v1, v0, s[0:1]|s_endpgm"
        )
    };
    let cases = [(&*code("s[4:5]", "s2"), PASS), (&*code("s[2:3]", "s2"), PASS), (&*code("s[4:5]", "s3"), WRONG)];
    assert("amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %a)", "store i32 %a, ptr addrspace(1) %p; ret void", &cases);
}

#[test]
fn the_idioms_of_tests_have_their_values_compared() {
    let cases = [("flat_store_dword v[0:1], v0", PASS), ("flat_store_dword v[0:1], v1", WRONG), ("s_nop 0", WRONG)];
    assert_on("gfx803", "void @f(i32 %a)", "store i32 %a, ptr addrspace(1) poison; ret void", &cases);
    let body = r#"%a = call i32 asm "; def $0", "=s"(); %r = xor i32 %a, -1; call void asm sideeffect "; use $0", "s"(i32 %r); ret void"#;
    let code = |op: &str| format!(";;#ASMSTART|; def s4|;;#ASMEND|{op} s5, s4|;;#ASMSTART|; use s5|;;#ASMEND");
    assert("void @f()", body, &[(&code("s_not_b32"), PASS), (&code("s_mov_b32"), WRONG)]);
}
