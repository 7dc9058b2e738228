use crate::{Folder, repository_file};

fn case(name: &str) -> Folder {
    let text = repository_file(&format!("corpus/cases/proofs/{name}.s"));
    let (before, after) = text.split_once("; after:\n").unwrap();
    Folder::with(&[("before.s", before), ("after.s", after)])
}

#[test]
fn a_proof_can_be_required_or_declined() {
    let (provable, endless) = (case("product-of-halves"), case("loop-without-bound"));
    provable.waveproof("check before.s after.s --require-proof").assert(0, &["proved"]);
    provable.waveproof("check before.s after.s --no-prove --trials 64").assert(0, &["tested"]);
    provable.waveproof("check before.s after.s --no-prove --require-proof").assert(2, &["--require-proof"]);
    endless.waveproof("check before.s after.s --require-proof --trials 64").assert(3, &["tested", "before.s:6:5"]);
}

#[test]
fn running_out_of_time_leaves_the_pair_tested() {
    let folder = case("division-by-seven");
    folder.waveproof("check before.s after.s --timeout 0.001 --trials 64").assert(0, &["tested", "--timeout"]);
    folder.waveproof("check before.s after.s --timeout 0").assert(2, &["seconds"]);
}

#[test]
fn the_question_is_written_as_smt_lib() {
    let folder = case("product-by-karatsuba");
    folder.waveproof("check before.s after.s --emit-smt question.smt2").assert(0, &["proved"]);
    let script = String::from_utf8(folder.read("question.smt2")).unwrap();
    assert!(script.contains("(declare-fun |input s3| () (_ BitVec 32))") && script.contains("bvmul"), "{script}");
    assert!(script.ends_with("(check-sat)\n") && script.matches('(').count() == script.matches(')').count());
    folder.waveproof("check before.s after.s --solver sh").assert(2, &["bitwuzla"]);
}

/// An assumption may set a bit of MODE that no other input has, and a proof must not then be vacuous.
#[test]
fn an_unusual_mode_is_not_assumed_away() {
    let rare = "s_mul_i32 s0, s0, 0x9e3779b1\ns_cmp_eq_u32 s0, 0x12345678\ns_getreg_b32 s1, hwreg(HW_REG_MODE)";
    let folder = Folder::with(&[("before.s", rare), ("after.s", "s_cmp_eq_u32 0, 1")]);
    let ran = folder.waveproof("check before.s after.s --mcpu gfx900 --live-out scc --assume mode==0x8003f0");
    ran.assert(1, &["scc"]);
}
