//! IR against IR: poison, undef and attributes.

use waveproof_sim::asm::TargetRequest;
use waveproof_sim::diagnostic::Source;
use waveproof_verify::refine::check_ir_pair;
use waveproof_verify::{Options, Report, Verdict, lit};

const PASS: Verdict = Verdict::Tested;
const OPEN: Verdict = Verdict::Unknown;
const WRONG: Verdict = Verdict::Different;

/// Each side is a header and then its instructions, with `; ` between them.
fn report(sides: [&str; 2]) -> Report {
    let modules = sides.map(|side| {
        let (header, body) = side.split_once("; ").unwrap();
        let text = format!("define {header} {{\n{}\n}}\n!0 = !{{}}\n!1 = !{{i64 8}}", body.replace("; ", "\n"));
        waveproof_ir::parse(&Source::new("test.ll", &text)).unwrap()
    });
    let target = TargetRequest { mcpu: Some("gfx1100".into()), wave: None };
    let options = Options { trials: Some(1024), proof: Some(lit::PROOF), ..Options::default() };
    check_ir_pair(modules.each_ref(), &target, None, &Default::default(), &options).unwrap().remove(0)
}

/// `{a|b}` in a function stands for `a` before and `b` after.
#[track_caller]
fn assert(cases: &[(&str, Verdict)]) {
    let side = |text: &str, n: usize| {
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
    assert!(found.reason.ends_with("is a value before and poison or undef after"), "{}", found.reason);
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
        ("ptr @f(ptr dereferenceable({4|8}) %p); ret ptr %p", OPEN),
        ("i32 @f(ptr %p); %r = load {volatile|} i32, ptr %p; ret i32 %r", OPEN),
        ("void @f(ptr %p); store atomic i32 0, ptr %p {release|monotonic}, align 4; ret void", OPEN),
        ("void @f(ptr %p); store atomic i32 0, ptr %p release, align 4; ret void", PASS),
        ("ptr @f(ptr %p, i64 %i); %r = getelementptr {nusw|inbounds} i8, ptr %p, i64 %i; ret ptr %r", OPEN),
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
