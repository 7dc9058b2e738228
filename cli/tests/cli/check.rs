use serde_json::json;

use crate::{Folder, repository_file};

fn example() -> Folder {
    let [before, after] =
        ["before.s", "after.s"].map(|name| repository_file(&format!("examples/first-active-lane/{name}")));
    Folder::with(&[("before.s", &before), ("after.s", &after)])
}

#[test]
fn the_readme_shows_what_its_first_command_prints() {
    let ran = example().waveproof("check before.s after.s");
    ran.assert(1, &[]);
    assert!(repository_file("README.md").contains(&ran.stdout), "{}", ran.stdout);
}

#[test]
fn a_counterexample_is_as_small_as_can_be() {
    let ran = example().waveproof("check before.s after.s --json --seed 5");
    assert_eq!(ran.json()["results"][0]["counterexample"], json!({ "exec": "0x2", "scc": "0x1" }));
}

#[test]
fn results_depend_on_the_seed_and_not_on_the_threads() {
    // The sides part on about one input in a hundred thousand, well after the threads have started.
    let before = "s_mul_i32 s0, s0, 0x2c1b3c6d\ns_mul_hi_u32 s0, s0, 0x297a2d39\ns_and_b32 s0, s0, 0x3fff\ns_cmp_eq_u32 s0, 0x1357";
    let folder = Folder::with(&[("before.s", before), ("after.s", "s_cmp_eq_u32 0, 1")]);
    let report = |flags: &str| {
        folder.waveproof(&format!(
            "check before.s after.s --mcpu gfx1100 --live-out scc --json --no-prove --trials 4000000 {flags}"
        ))
    };
    let alone = report("--threads 1");
    alone.assert(1, &[]);
    assert!(alone.json()["results"][0]["trials"].as_u64().unwrap() > 5000);
    assert_eq!(alone.stdout, report("--threads 3").stdout);
    assert_ne!(alone.stdout, report("--threads 1 --seed 1").stdout);
}

#[test]
fn trials_are_counted_exactly_and_none_is_no_pass() {
    let folder = Folder::with(&[("a.s", "v_not_b32 v0, v0")]);
    let check = |trials: u32| folder.waveproof(&format!("check a.s a.s --mcpu tahiti --no-prove --trials {trials}"));
    check(1001).assert(0, &["tested: no difference in 1001 trials"]);
    check(0).assert(3, &["no valid trial"]);
}

#[test]
fn a_block_that_no_trial_reached_is_named() {
    let program = |last: &str| {
        format!(
            "s_mov_b32 s2, 0\n.Lloop: s_add_u32 s2, s2, 4\ns_sub_u32 s0, s0, 1\ns_cbranch_scc0 .Lloop\ns_cmp_eq_u32 s2, 2\ns_cbranch_scc0 .Lend\n{last}\n.Lend:\ns_nop 0"
        )
    };
    let folder = Folder::with(&[("a.s", &program("s_not_b32 s1, s1")), ("b.s", &program("s_brev_b32 s1, s1"))]);
    folder.waveproof("check a.s a.s --mcpu gfx900 --no-prove").assert(0, &["blocks of BEFORE: a.s:7:1"]);
    folder.waveproof("check a.s b.s --mcpu gfx900 --no-prove").assert(3, &["a.s:7:1: no trial ran this block"]);
}

fn functions(bodies: &[(&str, &str)]) -> String {
    bodies
        .iter()
        .map(|(name, body)| format!(".type {name},@function\n{name}:\n{body}\ns_setpc_b64 s[30:31]\n"))
        .collect()
}

#[test]
fn functions_pair_by_name_and_the_worst_verdict_sets_the_exit() {
    let before = functions(&[("same", "v_not_b32 v0, v0"), ("broken", "v_mov_b32 v0, 1"), ("lost", "s_nop 0")]);
    let after = functions(&[("broken", "v_mov_b32 v0, 2"), ("same", "v_xor_b32 v0, -1, v0")]);
    let folder = Folder::with(&[
        ("before.s", &before),
        ("after.s", &after),
        ("other.s", &functions(&[("g", "s_nop 0")])),
        ("empty.s", ""),
    ]);
    let check = |rest: &str| {
        folder.waveproof(&format!("check --mcpu gfx900 --live-out v0 --no-prove --trials 100 before.s {rest}"))
    };
    check("after.s")
        .assert(1, &["same: tested", "broken: different", "lost: unknown: it is only in before.s", "3 functions"]);
    check("after.s --function same").assert(0, &["same: tested"]);
    check("after.s --function absent").assert(2, &["`absent` is not in both files"]);
    check("other.s").assert(2, &["no function in common"]);
    check("empty.s").assert(2, &["empty.s has no instructions"]);
}

#[test]
fn the_ir_says_which_bits_are_returned() {
    let folder = Folder::with(&[
        ("before.s", &functions(&[("f", "v_add_u32 v1, 1, v0\nv_and_b32 v0, 0xff, v1")])),
        ("after.s", &functions(&[("f", "v_add_u32 v0, 1, v0")])),
        ("narrow.ll", "define i8 @f(i8 %x) {\n  %y = add i8 %x, 1\n  ret i8 %y\n}\n"),
        ("extended.ll", "define zeroext i8 @f(i8 %x) {\n  %y = add i8 %x, 1\n  ret i8 %y\n}\n"),
    ]);
    let check = |flags: &str| folder.waveproof(&format!("check before.s after.s --mcpu gfx900 {flags}"));
    check("").assert(3, &["--ir", "--live-out"]);
    check("--ir narrow.ll").assert(0, &[]);
    check("--ir extended.ll").assert(1, &["v0 in lane 0"]);
}

#[test]
fn bad_flags_are_errors_that_point_at_the_fault() {
    let folder = Folder::with(&[("a.s", "s_nop 0"), ("b.s", "s_nop 0\n; waveproof: --live-uot s0")]);
    let check = |rest: &str| folder.waveproof(&format!("check a.s {rest}"));
    check("a.s").assert(2, &["--mcpu"]);
    check("a.s --mcpu gfx900 --live-out s0,q1").assert(2, &["--live-out:1:4", "`q1` is not a register"]);
    check("a.s --mcpu gfx900 --assume 's0 = 1'").assert(2, &["--assume:1:4", "`==`"]);
    check("b.s --mcpu gfx900").assert(2, &["b.s:2:", "--live-uot"]);
    check("absent.s --mcpu gfx900").assert(2, &["absent.s"]);
}
