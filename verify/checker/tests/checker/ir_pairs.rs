//! IR against IR: poison, undef and attributes.

use waveproof_checker::proof::Settings;
use waveproof_checker::refine::check_ir_pair;
use waveproof_checker::{Options, Report, Verdict};
use waveproof_sim::asm::TargetRequest;
use waveproof_sim::diagnostic::Source;

const PASS: Verdict = Verdict::Tested;
const OPEN: Verdict = Verdict::Unknown;
const WRONG: Verdict = Verdict::Different;

const METADATA: &str = r#"
!0 = !{}
!1 = !{i64 8}
!2 = !{!"root"}
!3 = !{!"char", !2, i64 0}
!4 = !{!"int", !3, i64 0}
!5 = !{!"float", !3, i64 0}
!char = !{!3, !3, i64 0}
!int = !{!4, !4, i64 0}
!float = !{!5, !5, i64 0}
!6 = distinct !{!6, !7}
!7 = !{!"llvm.loop.mustprogress"}"#;

/// The worst report. Each side has items with ` & ` between them. A function is a header and then its instructions,
/// with `; ` between them.
fn report(sides: [&str; 2]) -> Report {
    let item = |text: &str| match text.split_once("; ") {
        Some((header, body)) => format!("define {header} {{\n{}\n}}\n", body.replace("; ", "\n")),
        None => format!("{text}\n"),
    };
    let modules = sides.map(|side| {
        let text = side.split(" & ").map(item).collect::<String>() + METADATA;
        waveproof_ir::parse(&Source::new("test.ll", &text)).unwrap()
    });
    let target = TargetRequest { mcpu: Some("gfx1100".into()), wave: None };
    let options = Options { trials: Some(1024), proof: Some(Settings::within(500_000)), ..Options::default() };
    let reports = check_ir_pair(modules.each_ref(), &target, None, &Default::default(), &options).unwrap();
    reports.into_iter().max_by_key(|it| it.verdict).unwrap()
}

/// `{a|b}` in a function stands for `a` before and `b` after. `*` and `^` are global memory and scratch.
#[track_caller]
fn assert(cases: &[(&str, Verdict)]) {
    let side = |text: &str, n: usize| {
        let text = text.replace('*', " addrspace(1)").replace('^', " addrspace(5)");
        let mut parts = text.split('{');
        let start = parts.next().unwrap().to_owned();
        parts.fold(start, |all, part| {
            let (choices, rest) = part.split_once('}').unwrap();
            all + choices.split('|').nth(n).unwrap() + rest
        })
    };
    let fault = |&(text, expected): &(&str, Verdict)| {
        let report = report([&side(text, 0), &side(text, 1)]);
        (report.verdict.max(PASS) != expected).then(|| format!("{text}\n  is {}: {}", report.verdict, report.reason))
    };
    let faults: Vec<String> = cases.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn an_argument_may_be_poison() {
    assert(&[
        ("i1 @f(i1 %c, i1 %x); %r = {select i1 %c, i1 %x, i1 false|and i1 %c, %x}; ret i1 %r", WRONG),
        ("i1 @f(i1 %c, i1 %x); %r = {and i1 %c, %x|select i1 %c, i1 %x, i1 false}; ret i1 %r", PASS),
        ("i1 @f(i1 %c, i1 noundef %x); %r = {select i1 %c, i1 %x, i1 false|and i1 %c, %x}; ret i1 %r", PASS),
        (
            "i1 @f(i1 %c, i1 %x); {|%y = freeze i1 %x; }%r = {select i1 %c, i1 %x, i1 false|and i1 %c, %y}; ret i1 %r",
            PASS,
        ),
        ("i8 @f(i1 %c); {|br i1 %c, label %e, label %e; e:; }ret i8 0", WRONG),
        (
            "amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %x); {|%y = and i32 %x, 0; }store i32 {0|%y}, ptr addrspace(1) %p; ret void",
            WRONG,
        ),
    ]);
    let found = report(["i8 @f(i8 %x); ret i8 0", "i8 @f(i8 %x); %r = and i8 %x, 0; ret i8 %r"]);
    assert_eq!(found.arguments, [("%x".to_owned(), "poison".to_owned())]);
    assert!(found.reason.to_string().ends_with("is a value before and poison or undef after"), "{}", found.reason);
}

#[test]
fn poison_is_more_than_undef_and_undef_more_than_any_value() {
    assert(&[
        ("i32 @f(i32 noundef %x); %y = add nsw i32 %x, 1; {%r = freeze i32 %y; ret i32 %r|ret i32 %y}", WRONG),
        ("i32 @f(i32 %x); %y = add nsw i32 %x, 1; {ret i32 %y|%r = freeze i32 %y; ret i32 %r}", PASS),
        ("i32 @f(i32 %x); %y = freeze i32 %x; %r = mul i32 {%y, 3|3, %y}; %s = xor i32 %r, %y; ret i32 %s", PASS),
        ("void @f(i32 %x, ptr %p); {%y = freeze i32 %x; |}store i32 {%y|%x}, ptr %p; ret void", WRONG),
        ("i32 @f(); ret i32 {undef|poison}", WRONG),
        ("i32 @f(); ret i32 {poison|undef}", PASS),
        ("i32 @f(); {%r = freeze i32 poison; ret i32 %r|ret i32 undef}", WRONG),
        ("void @f(ptr %p); store i32 {undef|poison}, ptr %p; ret void", WRONG),
        ("i32 @f(i1 %c, i32 %x); {%r = select i1 %c, i32 %x, i32 undef; ret i32 %r|ret i32 %x}", WRONG),
    ]);
}

#[test]
fn each_use_of_undef_may_differ() {
    assert(&[
        ("i32 @f(i32 %x); %r = {mul i32 %x, 2|add i32 %x, %x}; ret i32 %r", WRONG),
        ("i32 @f(i32 noundef %x); %r = {mul i32 %x, 2|add i32 %x, %x}; ret i32 %r", PASS),
        ("float @f(float noundef %x); %r = {fmul float %x, 2.0|fadd float %x, %x}; ret float %r", PASS),
        ("i32 @f(i32 %x); %r = {add i32 %x, %x|shl i32 %x, 1}; ret i32 %r", PASS),
        ("i32 @f(i32 %x); %y = udiv i32 %x, 3; %r = {shl i32 %y, 1|add i32 %y, %y}; ret i32 %r", OPEN),
    ]);
}

#[test]
fn memory_may_hold_poison() {
    let both = "%c = load i8, ptr %p; %x = load i8, ptr %q; %a = icmp eq i8 %c, 1; %b = icmp ne i8 %x, 0";
    let spill = "%s = alloca i32, addrspace(5); store i32 %x, ptr addrspace(5) %s; %y = load i32, ptr addrspace(5) %s";
    assert(&[
        (
            &format!("i1 @f(ptr %p, ptr %q); {both}; %r = {{select i1 %a, i1 %b, i1 false|and i1 %a, %b}}; ret i1 %r"),
            WRONG,
        ),
        ("i32 @f(ptr %p); %r = load i32, ptr %p{|, !noundef !0}; ret i32 %r", WRONG),
        (&format!("i32 @f(i32 %x); {{{spill}; |}}%r = add i32 {{%y|%x}}, 1; ret i32 %r"), PASS),
        (&format!("i32 @f(i32 %x); {{|{spill}; }}%r = add i32 {{%x|%y}}, 1; ret i32 %r"), PASS),
    ]);
}

#[test]
fn a_promise_that_an_input_breaks_is_a_difference() {
    assert(&[
        ("i32 @f(i32 {|noundef} %x); ret i32 0", WRONG),
        ("i32 @f(i32 {noundef|} %x); ret i32 0", PASS),
        ("{|noundef} i32 @f(i32 %x); ret i32 %x", WRONG),
        ("{|range(i32 0, 8)} i32 @f(i32 %x); %r = and i32 %x, 7; ret i32 %r", PASS),
        ("{|range(i32 0, 7)} i32 @f(i32 %x); %r = and i32 %x, 7; ret i32 %r", WRONG),
        ("ptr @f(ptr {|nonnull} %p); ret ptr %p", WRONG),
        ("ptr @f(ptr {|dereferenceable(4)} %p); ret ptr %p", WRONG),
        ("ptr @f(ptr %p); %r = load ptr, ptr %p{|, !align !1}; ret ptr %r", WRONG),
        ("float @f(float {|nofpclass(nan)} %x); ret float %x", WRONG),
        ("i32 @f(i32 {|returned} %x, i32 %y); ret i32 %y", WRONG),
        ("i32 @f(i32 {|returned} %x, i32 %y); ret i32 %x", PASS),
        ("i32 @f(i32 %x); %r = call i32 @llvm.ctpop.i32(i32 {|range(i32 0, 9)} %x); ret i32 %r", WRONG),
        ("i32 @f(i32 %x, i32 %y); {|%dead = udiv i32 %x, %y; }ret i32 %x", WRONG),
        ("void @f(ptr {|readonly} %p); store i8 0, ptr %p; ret void", WRONG),
        ("void @f(ptr %p) {|memory(argmem: read)}; store i8 0, ptr %p; ret void", WRONG),
        ("void @f(ptr {|captures(none)} %p, ptr %q); store ptr %p, ptr %q; ret void", WRONG),
        ("void @f() {|noreturn}; ret void", WRONG),
        ("i32 @f(i32 %x); %r = call i32 @llvm.ctpop.i32(i32 %x) {|noreturn}; ret i32 %r", WRONG),
        ("ptr @f(ptr dereferenceable({4|8}) %p); ret ptr %p", WRONG),
        ("ptr @f(ptr %p, i64 %i); %r = getelementptr {nusw|inbounds} i8, ptr %p, i64 %i; ret ptr %r", WRONG),
        ("float @f(float %x); %r = call {|nsz} float @llvm.copysign.f32(float 1.0, float %x); ret float %r", WRONG),
        (r#"amdgpu_kernel void @f() "amdgpu-flat-work-group-size"="1,{256|64}"; ret void"#, WRONG),
        (r#"amdgpu_kernel void @f() "amdgpu-flat-work-group-size"="1,{64|256}"; ret void"#, PASS),
        (r#"float @f(float %x) {|"denormal-fp-math"="preserve-sign"}; %r = fmul float %x, 0.5; ret float %r"#, WRONG),
        ("float @f(float %x, float %y); %r = fdiv {|afn} float %x, %y; ret float %r", WRONG),
        (
            "float @f(float %x); %r = {call float @llvm.canonicalize.f32(float %x)|fmul float %x, 1.0}; ret float %r",
            WRONG,
        ),
    ]);
}

#[test]
fn a_promise_that_no_run_can_check_is_no_pass() {
    let spin = "br label %l; l:; %i = phi i32 [%x, %0], [%j, %l]; %j = add i32 %i, -2; %c = icmp eq i32 %j, 0; \
                br i1 %c, label %e, label %l; e:; ret void";
    let inferred = "local_unnamed_addr mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write)";
    assert(&[
        ("void @f(ptr %p); store atomic i32 0, ptr %p {release|monotonic}, align 4; ret void", OPEN),
        ("void @f(ptr %p); store atomic i32 0, ptr %p release, align 4; ret void", PASS),
        ("float @f(float %x); %r = fadd {|reassoc} float %x, 1.0; ret float %r", OPEN),
        ("{|noundef} i32 @f(); %r = and i32 undef, 1; ret i32 %r", OPEN),
        ("ptr @f(ptr dereferenceable({8|4}) %p); ret ptr %p", PASS),
        ("i32 @f(ptr %p); %r = load i32, ptr %p{|, !invariant.load !0}; ret i32 %r", OPEN),
        ("i32 @f(ptr %p); %r = load i32, ptr %p, !invariant.load !0; ret i32 %r", PASS),
        ("i32 @f(i32 %x) {|speculatable}; %r = udiv i32 1, %x; ret i32 %r", OPEN),
        (&format!("void @f(i32 noundef %x) {{|willreturn}}; {spin}"), OPEN),
        ("void @f(ptr {|initializes((0, 8))} %p); store i32 0, ptr %p; ret void", OPEN),
        (
            &format!(
                "void @f(ptr {{|writeonly captures(none) initializes((0, 4))}} %p) {{|{inferred}}}; store i32 0, ptr %p; ret void"
            ),
            PASS,
        ),
    ]);
}

#[test]
fn a_pointer_reaches_only_its_own_object() {
    assert(&[
        ("i8 @f(ptr %p, i1 %c); %q = select i1 %c, ptr null, ptr %p; %r = load i8, ptr {%q|%p}; ret i8 %r", PASS),
        (
            "i32 @f(ptr* align 8 %p); %r = load i32, ptr* %p; {|%q = getelementptr i8, ptr* %p, i64 4; load i32, ptr* %q; }ret i32 %r",
            WRONG,
        ),
        ("void @f(ptr addrspace(3) noundef %p); {|load i8, ptr addrspace(3) %p; }ret void", WRONG),
        (
            "void @f(ptr* %p, ptr* %q); %c = icmp eq ptr* %p, %q; br i1 %c, label %a, label %b; a:; store i8 1, ptr* {%p|%q}; ret void; b:; ret void",
            WRONG,
        ),
        (
            "i8 @f(ptr* %p); %q = load ptr*, ptr* %p, !align !1; %r = load i8, ptr* %q; {|load i16, ptr* %q; }ret i8 %r",
            WRONG,
        ),
        (
            "i8 @f(ptr* %p); %q = getelementptr i8, ptr* %p, i64 2; %r = load i8, ptr* %p; load i8, ptr* %q; {|load <3 x i8>, ptr* %p, align 1; }ret i8 %r",
            PASS,
        ),
        ("void @f(ptr dereferenceable(8) %p); {|load i64, ptr %p, align 1; }ret void", PASS),
        ("void @f(ptr* dereferenceable(8) %p); {|load i64, ptr* %p, align 1; }ret void", PASS),
        (
            "i1 @f(ptr nonnull %p, i64 %i); %q = getelementptr inbounds i8, ptr %p, i64 %i; %r = icmp eq ptr %q, null; ret i1 {%r|false}",
            PASS,
        ),
        ("i1 @f(ptr^ %p); %a = alloca i32,^; %r = icmp eq ptr^ %a, %p; ret i1 {%r|false}", PASS),
    ]);
}

#[test]
fn an_alloca_has_a_size_an_alignment_and_a_lifetime() {
    assert(&[
        ("void @f(); %a = alloca i8, align {1|128},^; store i8 0, ptr^ %a, align {1|128}; ret void", PASS),
        (
            "i32 @f(i32 %x); %a = alloca i32, align {4|1},^; store i32 %x, ptr^ %a; %r = load i32, ptr^ %a; ret i32 %r",
            WRONG,
        ),
        (
            "void @f(); %a = alloca i8,^; %b = getelementptr {|inbounds} i8, ptr^ %a, i32 2; %c = getelementptr i8, ptr^ %b, i32 -2; store i8 0, ptr^ %c; ret void",
            WRONG,
        ),
        (
            "i8 @f(); %a = alloca i8,^; store i8 1, ptr^ %a; {|call void @llvm.lifetime.end.p5(ptr^ %a); }%r = load i8, ptr^ %a; ret i8 %r",
            WRONG,
        ),
        (
            "i8 @f(); %a = alloca i8,^; call void @llvm.lifetime.start.p5(ptr^ %a); store i8 1, ptr^ %a; {|call void @llvm.lifetime.start.p5(ptr^ %a); }%r = load i8, ptr^ %a; ret i8 %r",
            WRONG,
        ),
        (
            "i8 @f(); %a = alloca i8,^; {|call void @llvm.lifetime.start.p5(ptr^ %a); }store i8 1, ptr^ %a; %r = load i8, ptr^ %a; ret i8 %r",
            PASS,
        ),
    ]);
}

#[test]
fn memory_may_hold_poison_after_a_store_and_undef() {
    assert(&[
        (
            "i32 @f(ptr* %p, ptr* %q); store i32 0, ptr* %q; %x = load i32, ptr* %p; %y = freeze i32 %x; ret i32 {%y|%x}",
            WRONG,
        ),
        (
            "i32 @f(ptr* %p, i32 inreg noundef %x); store i32 %x, ptr* %p; {|%y = load i32, ptr* %p; }ret i32 {%x|%y}",
            PASS,
        ),
        ("i32 @f(ptr* %p); %x = load i32, ptr* %p; %r = {mul i32 %x, 2|add i32 %x, %x}; ret i32 %r", WRONG),
        (
            "i32 @f(ptr* %p); %x = load i32, ptr* %p; {%y = load i32, ptr* %p; |}%r = add i32 %x, {%y|%x}; ret i32 %r",
            PASS,
        ),
    ]);
}

#[test]
fn volatile_accesses_are_results() {
    assert(&[
        ("i32 @f(ptr %p); %r = load {volatile|} i32, ptr %p; ret i32 %r", WRONG),
        ("void @f(ptr* %p); load volatile i8, ptr* %p; {|load volatile i8, ptr* %p; }ret void", WRONG),
        (
            "void @f(ptr* dereferenceable(2) %p); %q = getelementptr i8, ptr* %p, i64 {0|1}; load volatile i8, ptr* %q; ret void",
            WRONG,
        ),
        ("void @f(ptr* %p); store volatile i8 {1|5}, ptr* %p; store volatile i8 2, ptr* %p; ret void", WRONG),
        ("void @f(ptr* %p); call void @llvm.memset.p1.i64(ptr* %p, i8 0, i64 4, i1 {true|false}); ret void", WRONG),
        ("void @f(ptr* %p, i8 %x); %y = {mul i8 %x, 2|shl i8 %x, 1}; store volatile i8 %y, ptr* %p; ret void", PASS),
    ]);
}

#[test]
fn other_threads_see_atomics_and_what_is_between_them() {
    assert(&[
        ("void @f(ptr* %p); {store i8 1, ptr* %p; fence release|fence release; store i8 1, ptr* %p}; ret void", OPEN),
        ("void @f(ptr* %p); {fence release; store i8 1, ptr* %p|store i8 1, ptr* %p; fence release}; ret void", PASS),
        ("i8 @f(ptr* %p); {fence acquire; |}%r = load i8, ptr* %p; {|fence acquire; }ret i8 %r", OPEN),
        ("i8 @f(ptr* %p); {|fence acquire; }%r = load i8, ptr* %p; {fence acquire; |}ret i8 %r", PASS),
        ("void @f(ptr* %p); {store i8 1, ptr* %p; |}fence release; fence acquire; store i8 2, ptr* %p; ret void", OPEN),
        ("void @f(); fence {release|acquire}; ret void", OPEN),
        (
            "void @f(i1 %c); br i1 %c, {label %a, label %b|label %b, label %a}; a:; fence seq_cst; ret void; b:; ret void",
            OPEN,
        ),
        ("void @f(); {call void @llvm.amdgcn.wave.barrier(); |}ret void", OPEN),
        ("void @f() {|memory(none)}; fence seq_cst; ret void", OPEN),
        ("void @f(ptr* %p) {|memory(read)}; load volatile i8, ptr* %p; ret void", OPEN),
    ]);
}

#[test]
fn an_access_promises_no_more_to_callers() {
    assert(&[
        (
            "i8 @f(ptr* %p); %q = addrspacecast ptr* %p to ptr addrspace(4); %r = load i8, ptr{* %p| addrspace(4) %q}; ret i8 %r",
            OPEN,
        ),
        ("i32 @f(ptr* %p); %r = load i32, ptr* %p, !tbaa {!int|!float}; ret i32 %r", OPEN),
        ("i32 @f(ptr* %p); %r = load i32, ptr* %p{|, !tbaa !int}; ret i32 %r", OPEN),
        ("i32 @f(ptr* %p); %r = load i32, ptr* %p, !tbaa {!int|!char}; ret i32 %r", PASS),
    ]);
}

#[test]
fn calls_keep_their_promises() {
    assert(&[
        ("i8 @g(); ret i8 1 & i8 @f(); %r = call {|fastcc} i8 @g(); ret i8 %r", WRONG),
        ("weak i8 @g(); ret i8 1 & i8 @f(); {%r = call i8 @g(); ret i8 %r|ret i8 1}", OPEN),
        (
            "void @g(ptr* %p); store i8 1, ptr* %p; ret void & void @f(ptr* %p); call void @g(ptr* %p) {|memory(none)}; ret void",
            OPEN,
        ),
        (
            "void @g(ptr^ %p); store i8 1, ptr^ %p; ret void & void @f(); %a = alloca i8,^; {|tail} call void @g(ptr^ %a); ret void",
            OPEN,
        ),
        ("{internal i8 @g(); ret i8 1|} & i8 @f(); {%r = call i8 @g(); ret i8 %r|ret i8 1}", PASS),
        ("internal i8 @g(i8 %x); ret i8 {%x|1} & i8 @f(); %r = call i8 @g(i8 1); ret i8 %r", PASS),
        ("internal i8 @g(i8 %x); ret i8 {%x|1} & i8 @f(); %r = call i8 @g(i8 2); ret i8 %r", WRONG),
    ]);
}

#[test]
fn the_linker_sees_the_same_module() {
    assert(&[
        ("void @f(i8 %x{, ...|}); ret void", OPEN),
        ("void @f(ptr^ byval(i32) align {4|16} %p); ret void", OPEN),
        ("{|internal} void @f(); ret void", OPEN),
        ("@g =* global i32 {1|2} & void @f(); ret void", OPEN),
        ("@g =* constant [2 x i8] [i8 1, i8 {2|3}] & void @f(); ret void", OPEN),
        ("{@g =* global i32 1|} & void @f(); ret void", OPEN),
        ("{@g = internal* global i32 1|} & void @f(); ret void", PASS),
        (
            "@g = {|local_unnamed_addr}* global i32 1 & i32 @f(); %x = load i32, ptr* @g; %r = {mul i32 %x, 2|shl i32 %x, 1}; ret i32 %r",
            PASS,
        ),
        ("@g =* global i32 1 & void @f(); store i32 {1|2}, ptr* @g; ret void", WRONG),
        ("@a = alias void(), ptr {@f|@g} & void @f(); ret void & void @g(); ret void", OPEN),
        (r#"{|target datalayout = "E"} & void @f(); ret void"#, OPEN),
        (r#"void @f() {|"target-features"="+wavefrontsize64"}; ret void"#, OPEN),
    ]);
}

#[test]
fn a_loop_need_not_end() {
    assert(&[
        (
            "void @f(i8 noundef %x); br label %l; l:; %c = icmp eq i8 %x, 1; br i1 {%c|false}, label %l, label %e; e:; ret void",
            OPEN,
        ),
        (
            "void @f(i8 noundef %x) mustprogress; br label %l; l:; %c = icmp eq i8 %x, 1; br i1 {%c|false}, label %l, label %e; e:; ret void",
            PASS,
        ),
        (
            "void @f(i8 noundef %x); br label %l; l:; %c = icmp eq i8 %x, 1; br i1 %c, label %l, label %e{|, !llvm.loop !6}; e:; ret void",
            OPEN,
        ),
    ]);
}

#[test]
fn both_sides_may_make_the_same_open_choice() {
    assert(&[
        ("i32 @f(ptr* %p); %r = atomicrmw add ptr* %p, i32 1 seq_cst; ret i32 %r", PASS),
        (
            "float @f(float %x, float %y); %p = fmul contract float %x, %y; %r = fadd contract float {%p, %x|%x, %p}; ret float %r",
            PASS,
        ),
        (
            "float @f(float %x, float %y); {%p = fmul float %x, %y; %r = fadd float %p, 1.0|%r = call float @llvm.fmuladd.f32(float %x, float %y, float 1.0)}; ret float %r",
            WRONG,
        ),
        (
            "float @f(float %x, float %y) {|nounwind}; %r = call float @llvm.minnum.f32(float %x, float %y); ret float %r",
            PASS,
        ),
        (
            r#"i1 @f(float %x) "denormal-fp-math"="dynamic"; %r = {fcmp oeq float %x, 0.0|call i1 @llvm.is.fpclass.f32(float %x, i32 96)}; ret i1 %r"#,
            OPEN,
        ),
    ]);
}

#[test]
fn a_pointer_stays_noalias_through_a_variable() {
    let spill = "%s = alloca ptr*,^; store ptr* %p, ptr^ %s; %r = load ptr*, ptr^ %s";
    let rest = "store i8 1, ptr* {%r|%p}; store i8 2, ptr* %q; {%x = load i8, ptr* %r; ret i8 %x|ret i8 1}";
    let text = format!("i8 @f(ptr* noalias %p, ptr* %q); {{{spill}; |}}{rest}");
    assert(&[(&text, PASS), (&text.replace("noalias", ""), WRONG)]);
}

#[test]
fn a_copy_moves_poison_byte_by_byte() {
    let copy = |to: &str| format!("call void @llvm.memcpy.{to}, ptr* %q, i64 4, i1 false)");
    let (out, own) = (copy("p1.p1.i64(ptr* %p"), copy("p5.p1.i64(ptr^ %s"));
    let (header, end) = ("void @f(ptr* noalias %p, ptr* noalias %q)", "ptr* %p, align 1; ret void");
    let load = |ty: &str| format!("%x = load {ty}, ptr* %q, align 1");
    assert(&[
        (&format!("{header}; {{{out}; ret void|{}; store i32 %x, {end}}}", load("i32")), OPEN),
        (&format!("{header}; {{{out}; ret void|{}; store <4 x i8> %x, {end}}}", load("<4 x i8>")), PASS),
        (&format!("{header}; {{{}; store i32 %x, {end}|{out}; ret void}}", load("i32")), PASS),
        (
            &format!(
                "i32 @f(ptr* %q); {{%s = alloca i32,^; {own}; %x = load i32, ptr^ %s|{}}}; ret i32 %x",
                load("i32")
            ),
            PASS,
        ),
        (
            "i32 @f(i8 %v); {%s = alloca i32,^; store i8 %v, ptr^ %s; %x = load i32, ptr^ %s|%x = zext i8 %v to i32}; ret i32 %x",
            PASS,
        ),
    ]);
}

#[test]
fn an_argument_that_is_branched_on_is_not_undef() {
    let branch = "br i1 %c, label %a, label %b; a:; ret i8 0; b:; %r = {shl i8 %x, 1|add i8 %x, %x}; ret i8 %r";
    let with = |bound| format!("i8 @f(i8 %x); %c = icmp ult i8 %x, {bound}; {branch}");
    assert(&[(&with(5), PASS), (&with(0), OPEN)]);
}
