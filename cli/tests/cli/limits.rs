//! The limits of `docs/limits.md` that are quick to reach. `scripts/conformance-limits` has the large ones.

use crate::{Folder, Ran};

fn repeat(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

/// Tries a file that is just within a limit, and one that is just past it.
#[track_caller]
fn assert_limit(limit: usize, (file, line): (&str, &str), text: impl Fn(usize) -> String, refusal: (i32, &str)) {
    let run = |size| Folder::with(&[(file, &text(size))]).waveproof(&format!("{line} --mcpu gfx900"));
    run(limit).assert(0, &[]);
    run(limit + 1).assert(refusal.0, &[refusal.1]);
}

const ASSEMBLY: (&str, &str) = ("a.s", "check a.s a.s --no-prove --trials 16");
const IR: (&str, &str) = ("a.ll", "check a.ll a.ll --no-prove --trials 16");
const RULES: (&str, &str) = ("a.rules", "prove a.rules --no-prove --trials 16");

#[test]
fn limits_of_assembly() {
    let nested = |depth: usize| format!("s_mov_b32 s0, {}1", "~".repeat(depth - 1));
    assert_limit(200, ASSEMBLY, nested, (2, "nests more than 200"));
    assert_limit(4096, ASSEMBLY, |times| format!("s_nop 0\n(then repeated {times} times)"), (2, "at most 4096"));
    let assumed = |tokens: usize| format!("; waveproof: --assume {}s0\ns_nop 0", "~".repeat(tokens - 1));
    assert_limit(500, ASSEMBLY, assumed, (2, "500 tokens"));
}

#[test]
fn limits_of_ir() {
    let module = |globals: String| format!("{globals}\ndefine void @f() {{\nret void\n}}");
    let global = |ty: String| module(format!("@g = external global {ty}"));
    assert_limit(64, IR, |depth| global(format!("{}i8{}", "{".repeat(depth), "}".repeat(depth))), (2, "more than 64"));
    let link = |n| format!("%t{} = type {{ %t{n} }}\n@g{n} = external global %t{0}\n", n + 1);
    let chain = |depth: usize| module(format!("%t0 = type {{ i8 }}\n{}", repeat(depth - 1, link)));
    assert_limit(64, IR, chain, (2, "more than 64"));
    assert_limit(4096, IR, |bits| global(format!("i{bits}")), (2, "4096 bits"));
    assert_limit(65536, IR, |count| global(format!("<{count} x i8>")), (2, "65536 scalars"));
    let splats = |count| module(repeat(count, |n| format!("@g{n} = constant <65536 x i8> splat (i8 1)\n")));
    assert_limit(16, IR, splats, (2, "expand to over"));
    let load = |count| format!("define void @f(ptr %p) {{\n%v = freeze <{count} x i8> zeroinitializer\nret void\n}}");
    assert_limit(4096, IR, load, (3, "over 4096 elements"));
}

#[test]
fn limits_of_rules() {
    let rule = |body: String| format!("version 1\n{body}\nv_or_b32 %d, 0, %a\n=> v_mov_b32 %d, %a");
    assert_limit(64, RULES, |lines| rule(format!("rule r\n{}", "if 1\n".repeat(lines - 2))), (2, "64 lines"));
    let defined = |count| rule(repeat(count, |n| format!("define d{n}(A) = A\n")) + "rule r");
    assert_limit(256, RULES, defined, (2, "256 definitions"));
    let moves = |count| format!("version 1\nrule r\nv_mov_b32 %d, 0\n=> {}", "v_mov_b32 %d, 0\n".repeat(count));
    assert_limit(8, RULES, moves, (2, "8 instructions"));
}

fn check(before: &str, after: &str) -> Ran {
    Folder::with(&[("a.s", before), ("b.s", after)]).waveproof("check a.s b.s --mcpu gfx900")
}

#[test]
fn the_verdict_says_which_side_never_ends() {
    for body in ["s_add_u32 s0, s0, 1", "global_store_dword v[0:1], v2, off"] {
        let endless = format!(".L0: {body}\ns_branch .L0");
        check(&endless, &endless).assert(3, &["BEFORE was still running", "AFTER does not end"]);
        check(&endless, "s_nop 0").assert(3, &["BEFORE was still running", "but AFTER ends"]);
        check("s_nop 0", &endless).assert(1, &["b.s:1:6 after"]);
    }
}

#[test]
fn the_prover_names_a_loop_whose_condition_never_changes() {
    for branch in ["s_branch .L0", "s_cbranch_scc1 .L0"] {
        let program = format!("s_cbranch_scc0 .Lend\n.L0: v_add_u32 v0, 1, v0\n{branch}\n.Lend:");
        check(&program, &program).assert(0, &["tested", "the loop at a.s:2:6"]);
    }
    let counted =
        "s_mov_b32 s1, 0\n.L0: s_add_u32 s0, s0, 3\ns_add_u32 s1, s1, 1\ns_cmp_lt_u32 s1, 500\ns_cbranch_scc1 .L0";
    check(counted, counted).assert(0, &["proved"]);
}

#[test]
fn endless_barriers_do_not_fill_memory() {
    let folder = Folder::with(&[("a.s", ".L0: s_barrier\ns_branch .L0")]);
    folder.waveproof("run a.s --mcpu gfx900").assert(2, &["stores and events are over the limit"]);
}
