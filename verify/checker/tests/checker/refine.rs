//! What LLVM IR allows. Each rule has code that takes the freedom, and code that takes too much.

use waveproof_checker::proof::Settings;
use waveproof_checker::refine::{check_against_ir, parse_compiled};
use waveproof_checker::{Options, Report, Verdict};
use waveproof_sim::asm::TargetRequest;
use waveproof_sim::diagnostic::Source;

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
    let options = Options { trials: Some(trials), proof: Some(Settings::within(500_000)), ..Options::default() };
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
    let rounded = "v_cvt_f16_f32 v0, v0|v_cvt_f16_f32 v1, v1|v_cvt_f32_f16 v0, v0|v_cvt_f32_f16 v1, v1";
    let [sum, difference] = ["add", "sub"].map(|name| format!("{rounded}|v_{name}_f32 v0, v0, v1"));
    let cases = [(&*sum, PASS), (&*difference, WRONG), ("v_add_f32 v0, v0, v1", WRONG)];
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

#[test]
fn a_signalling_nan_may_stay_but_is_no_infinity() {
    let body = "%r = fmul float %a, 1.0; ret float %r";
    let to_infinity = "v_cmp_class_f32 vcc, v0, 1|v_mov_b32 v1, 0x7f800000|v_cndmask_b32 v0, v0, v1, vcc";
    assert("float @f(float %a)", body, &[("s_nop 0", PASS), ("v_max_f32 v0, v0, v0", PASS), (to_infinity, OPEN)]);
}

#[test]
fn a_nan_is_the_same_in_each_use() {
    let header = "[2 x float] @f(float %a, float %b)";
    let body = "%s = fadd float %a, %b; %p = insertvalue [2 x float] poison, float %s, 0; \
                %r = insertvalue [2 x float] %p, float %s, 1; ret [2 x float] %r";
    let commuted = "v_add_f32 v2, v1, v0|v_add_f32 v0, v0, v1|v_mov_b32 v1, v2";
    assert(header, body, &[("v_add_f32 v0, v1, v0|v_mov_b32 v1, v0", PASS), (commuted, WRONG)]);
    let body = "%s = fadd float %a, %a; %i = bitcast float %s to i32; %r = xor i32 %i, %i; ret i32 %r";
    let one_for_nan = "v_cmp_u_f32 vcc, v0, v0|v_cndmask_b32_e64 v0, 0, 1, vcc";
    assert("i32 @f(float %a)", body, &[("v_mov_b32 v0, 0", PASS), (one_for_nan, OPEN)]);
}

#[test]
fn flags_reach_through_moves() {
    let body = "%m = fmul contract float %a, %b; %f = freeze float %m; %r = fadd contract float %f, %c; ret float %r";
    let cases = [("v_fma_f32 v0, v0, v1, v2", PASS), ("v_fma_f32 v0, v0, v2, v1", WRONG)];
    assert("float @f(float %a, float %b, float %c)", body, &cases);
    let body = "%m = fmul reassoc float %a, 3.0; %f = freeze float %m; %r = fmul reassoc float %f, 7.0; ret float %r";
    assert("float @f(float %a)", body, &[("v_mul_f32 v0, 21.0, v0", OPEN)]);
}

#[test]
fn a_bit_field_wraps_its_offset_and_its_width() {
    let body = "%r = call i32 @llvm.amdgcn.ubfe.i32(i32 %a, i32 %b, i32 %c); ret i32 %r";
    let cases = [("v_bfe_u32 v0, v0, v1, v2", PASS), ("v_min_u32 v1, 31, v1|v_bfe_u32 v0, v0, v1, v2", WRONG)];
    assert("i32 @f(i32 %a, i32 %b, i32 %c)", body, &cases);
}

#[test]
fn indexing_registers_excuses_no_input() {
    let header = "i32 @f(<4 x i32> %v, i32 inreg %i)";
    let body = "%e = extractelement <4 x i32> %v, i32 %i; %c = icmp ult i32 %i, 4; \
                %r = select i1 %c, i32 %e, i32 0; ret i32 %r";
    let read = "s_mov_b32 m0, s16|v_movrels_b32 v0, v0";
    let guarded = format!("{read}|v_cmp_lt_u32_e64 vcc, s16, 4|v_cndmask_b32 v0, 0, v0, vcc");
    assert_on("gfx803", header, body, &[(&guarded, PASS), (read, WRONG)]);
    let header = "<4 x i32> @f(<4 x i32> %v, i32 %x, ptr %p, i32 inreg %i)";
    let body = "store i32 %i, ptr %p; %r = insertelement <4 x i32> %v, i32 %x, i32 %i; ret <4 x i32> %r";
    let code = |mask: i32| {
        format!("s_and_b32 m0, s16, {mask}|v_movreld_b32 v0, v4|v_mov_b32 v4, m0|flat_store_dword v[5:6], v4")
    };
    assert_on("gfx803", header, body, &[(&code(-1), PASS), (&code(3), WRONG)]);
}

#[test]
fn callee_saved_registers_are_those_of_the_llvm_that_wrote_the_file() {
    let verdict = |header: &str, clobbered: &str, marks: &str| {
        let code = format!("f:\ns_waitcnt 0\ns_mov_b32 {clobbered}, 0\ns_setpc_b64 s[30:31]\n{marks}");
        report("gfx900", &format!("define {header} void @f() {{ ret void }}"), &code, 64).verdict.max(PASS)
    };
    let old_ident = ".ident \"clang version 19.1.0\"";
    let new_llc = format!(".set f.num_named_barrier, 0\n{old_ident}");
    for (marks, expected) in [("", PASS), ("; NumSgprs: 41", WRONG), (old_ident, WRONG), (&new_llc, PASS)] {
        assert_eq!(verdict("", "s40", marks), expected, "{marks}");
    }
    let in_module = |caller: &str| {
        let ir = format!(
            "define internal void @f() norecurse {{ ret void }}\ndefine void @g() {{\n{caller} void @f()\nret void }}"
        );
        report("gfx900", &ir, "f:\ns_waitcnt 0\nv_mov_b32 v40, 0\ns_setpc_b64 s[30:31]", 64).verdict.max(PASS)
    };
    assert_eq!(["call", "tail call"].map(in_module), [PASS, WRONG]);
    assert_eq!(["s34", "s29", "s64"].map(|it| verdict("amdgpu_gfx", it, "")), [PASS, WRONG, WRONG]);
}

#[test]
fn an_old_convention_is_no_excuse_for_a_new_file() {
    let verdict = |marks: &str| {
        let code = format!("f:\ns_waitcnt 0\nv_mov_b32 v0, s6\ns_setpc_b64 s[30:31]\n{marks}");
        report("gfx900", "define i32 @f(i32 inreg %a) { ret i32 %a }", &code, 64).verdict.max(PASS)
    };
    assert_eq!(["; NumSgprs: 36", "; TotalNumSgprs: 36"].map(verdict), [PASS, WRONG]);
}

#[test]
fn amdgpu_gfx_has_its_own_places() {
    let verdict = |signature: &str, body: &str, code: &str| {
        let ir = format!("define amdgpu_gfx {signature} {{\n{body}\n}}");
        report("gfx900", &ir, &format!("s_waitcnt 0\n{code}\ns_waitcnt 0\ns_setpc_b64 s[30:31]"), 64).verdict.max(PASS)
    };
    let load = "buffer_load_dword v0, off, s[0:3], s32";
    assert_eq!([load, "s_nop 0"].map(|code| verdict("i1 @f(i1 %c)", "ret i1 %c", code)), [PASS, WRONG]);
    assert_eq!(verdict("i32 @f([26 x i32] inreg %x, i32 inreg %y)", "ret i32 %y", load), PASS);
    let first = "%r = insertvalue [40 x i32] poison, i32 %x, 0\nret [40 x i32] %r";
    let store = "buffer_store_dword v1, v0, s[0:3], 0 offen";
    assert_eq!(verdict(r#"[40 x i32] @f(i32 %x) "amdgpu-num-vgpr"="32""#, first, store), PASS);
    assert_eq!(
        ["s_nop 0", "v_mov_b32 v40, 0"].map(|code| verdict("[40 x i32] @f(i32 %x)", first, code)),
        [PASS, WRONG]
    );
    assert_eq!(verdict("[41 x i32] @f(i32 %x)", &first.replace("40", "41"), "v_mov_b32 v40, 0"), PASS);
    let widen = "%r = zext i1 %c to i32\nret i32 %r";
    assert_eq!(verdict("i32 @f(i1 %c)", widen, "buffer_load_ubyte v0, off, s[0:3], s32"), PASS);
}

#[test]
fn attributes_and_the_abi_rule_out_inputs() {
    let body = "%a = ptrtoint ptr addrspace(5) %p to i32; ret i32 %a";
    let cases = [("v_and_b32 v0, 0x1ffff, v0", PASS), ("v_and_b32 v0, 0xffff, v0", WRONG)];
    assert("i32 @f(ptr addrspace(5) sret(i32) %p)", body, &cases);
    let first_lane = "v_readfirstlane_b32 s4, v0|v_mov_b32 v0, s4";
    assert(r#"i32 @f(i32 %a) "amdgpu-flat-work-group-size"="1,1""#, "ret i32 %a", &[(first_lane, PASS)]);
    assert(r#"i32 @f(i32 %a) "amdgpu-flat-work-group-size"="1,2""#, "ret i32 %a", &[(first_lane, WRONG)]);
    let body = "%r = addrspacecast ptr addrspace(3) %p to ptr; ret ptr %r";
    let unguarded = "s_mov_b64 s[4:5], src_shared_base|v_mov_b32 v1, s5";
    assert("ptr @f(ptr addrspace(3) nonnull %p)", body, &[(unguarded, PASS)]);
    assert("ptr @f(ptr addrspace(3) %p)", body, &[(unguarded, WRONG)]);
    let body = "%r = call i32 @llvm.amdgcn.workitem.id.y(); ret i32 %r";
    assert(r#"i32 @f() "amdgpu-no-workitem-id-y""#, body, &[("s_nop 0", OPEN)]);
    let body = "%r = call i32 @llvm.amdgcn.workitem.id.x(); store i32 %r, ptr addrspace(1) poison; ret void";
    let cases = [("flat_store_dword v[0:1], v0|s_endpgm", PASS)];
    assert(r#"amdgpu_kernel void @f() "amdgpu-no-workitem-id-x""#, body, &cases);
}

#[test]
fn a_narrow_mask_leaves_the_rest_of_a_pointer() {
    let body =
        "%r = call ptr addrspace(8) @llvm.ptrmask.p8.i48(ptr addrspace(8) %p, i48 -256); ret ptr addrspace(8) %r";
    let cases = [("v_and_b32 v0, -256, v0", PASS), ("v_and_b32 v0, -256, v0|v_mov_b32 v3, 0", WRONG)];
    assert("ptr addrspace(8) @f(ptr addrspace(8) %p)", body, &cases);
}

#[test]
fn a_store_to_poison_goes_wherever_its_address_points() {
    let body = "store volatile <2 x i32> %a, ptr addrspace(1) poison; ret void";
    let cases = [
        ("s_mov_b32 s7, 0xf000|s_mov_b32 s6, -1|buffer_store_dwordx2 v[0:1], off, s[4:7], 0", PASS),
        ("v_mov_b32 v2, 0|v_lshrrev_b32 v3, 20, v0|flat_store_dwordx2 v[2:3], v[0:1]", PASS),
        ("flat_store_dword v[0:1], v1|flat_store_dword v[0:1], v0", PASS),
        ("flat_store_dword v[0:1], v1|flat_store_dword v[0:1], v1", WRONG),
    ];
    assert_on("gfx803", "void @f(<2 x i32> %a)", body, &cases);
}

#[test]
fn inline_assembly_clobbers_what_it_says() {
    let body = r#"call void asm sideeffect "", "~{v0},~{s64}"(); ret i32 %a"#;
    let code = |save: &str, restore: &str| format!("{save}|;;#ASMSTART|;;#ASMEND|{restore}");
    let (value, saved) = (["v_mov_b32 v1, v0", "v_mov_b32 v0, v1"], ["s_mov_b32 s4, s64", "s_mov_b32 s64, s4"]);
    let both = code(&[value[0], saved[0]].join("|"), &[value[1], saved[1]].join("|"));
    let cases = [(&*both, PASS), (&code(value[0], value[1]), WRONG), (&code(saved[0], saved[1]), WRONG)];
    assert("i32 @f(i32 %a)", body, &cases);
}

#[test]
fn a_signed_dot_product_is_signed_on_every_target() {
    let (header, body) =
        ("i32 @f(i32 %a, i32 %b)", "%r = call i32 @llvm.amdgcn.sdot4(i32 %a, i32 %b, i32 0, i1 0); ret i32 %r");
    let cases = [("v_dot4_i32_iu8 v0, v0, v1, 0 neg_lo:[1,1,0]", PASS), ("v_dot4_i32_iu8 v0, v0, v1, 0", WRONG)];
    assert_on("gfx1100", header, body, &cases);
}

#[test]
fn a_kernel_without_arguments_has_a_null_pointer_to_them() {
    let body = "%p = call ptr addrspace(4) @llvm.amdgcn.kernarg.segment.ptr(); \
                store ptr addrspace(4) %p, ptr addrspace(1) poison; ret void";
    let code = "v_mov_b32 v0, 0|v_mov_b32 v1, 0|flat_store_dwordx2 v[0:1], v[0:1]|s_endpgm";
    assert(r#"amdgpu_kernel void @f() "amdgpu-no-implicitarg-ptr""#, body, &[(code, PASS)]);
    assert("amdgpu_kernel void @f()", body, &[(code, WRONG)]);
}

#[test]
fn code_makes_each_volatile_access() {
    let body = "store volatile i32 1, ptr addrspace(1) %p; store volatile i32 2, ptr addrspace(1) %p; ret void";
    let store = |value| format!("v_mov_b32 v2, {value}|global_store_dword v[0:1], v2, off|s_waitcnt 0|");
    let [right, other] = [1, 5].map(|first| store(first) + &store(2));
    assert("void @f(ptr addrspace(1) %p)", body, &[(&right, PASS), (&other, OPEN), (&store(2), OPEN)]);
    let cases =
        [("global_load_dword v0, v[0:1], off glc", PASS), ("global_load_dword v0, v[0:1], off offset:4 glc", OPEN)];
    assert("void @f(ptr addrspace(1) align 8 %p)", "load volatile i32, ptr addrspace(1) %p; ret void", &cases);
}

#[test]
fn a_group_is_no_smaller_than_its_attribute_says() {
    let header = r#"amdgpu_kernel void @f(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="64,64" "uniform-work-group-size"="true""#;
    let body = "%b = call i64 @llvm.amdgcn.ballot.i64(i1 true); %w = trunc i64 %b to i32; store i32 %w, ptr addrspace(1) %p; ret void";
    let code = "s_load_dwordx2 s[0:1], s[4:5], 0x24|v_mov_b32 v0, 0|v_mov_b32 v1, -1|s_waitcnt 0|global_store_dword v0, v1, s[0:1]|s_endpgm";
    assert(header, body, &[(code, PASS)]);
    assert(&header.replace("64,", "1,"), body, &[(code, WRONG)]);
}

#[test]
fn a_stored_bit_has_its_byte_to_itself() {
    let (body, store) =
        ("%b = trunc i32 %a to i1; store i1 %b, ptr addrspace(1) %p; ret void", "global_store_byte v[0:1], v2, off");
    assert(
        "void @f(ptr addrspace(1) %p, i32 %a)",
        body,
        &[(&format!("v_and_b32 v2, 1, v2|{store}"), PASS), (store, WRONG)],
    );
}
