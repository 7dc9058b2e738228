use crate::{Folder, repository_file};

fn with_rule(body: &str) -> Folder {
    Folder::with(&[("r.rules", &format!("version 1\nrule r\n{body}\n"))])
}

#[test]
fn each_unsound_rule_is_refuted() {
    for name in ["cselect-any-mask", "perm-and-combine", "perm-known-bits", "perm-drops-ashr-sign-fill"] {
        let folder = Folder::with(&[("r.rules", &repository_file(&format!("corpus/rules/{name}.rules")))]);
        let ran = folder.waveproof("prove r.rules --json");
        ran.assert(1, &[name]);
        assert!(ran.json()["results"][0]["counterexample"].is_object());
    }
}

#[test]
fn the_inferred_condition_makes_the_rule_sound_and_lets_it_fire() {
    let posted = repository_file("corpus/rules/cselect-any-mask.rules");
    let program = "s_cselect_b64 s[0:1], -1, 0\nv_cndmask_b32 v0, 7, 42, s[0:1]\nv_readfirstlane_b32 s0, v0\n";
    let folder = Folder::with(&[("r.rules", &posted), ("p.s", program)]);
    let condition = folder.waveproof("prove r.rules --infer --json").json()["results"][0]["precondition"].clone();
    assert_eq!(condition, "(X & exec & -exec) != 0 || exec != 0 && Z == Y");

    folder.write("r.rules", format!("{posted}if {}\n", condition.as_str().unwrap()));
    folder.waveproof("prove r.rules").assert(0, &["proved"]);
    let flags = "--rules r.rules --no-default-rules --mcpu gfx900 --live-out s0 --assume 'exec != 0'";
    assert_eq!(folder.waveproof(&format!("opt p.s {flags}")).stdout, "s_cselect_b32 s0, 42, 7\n");
}

#[test]
fn a_condition_on_a_register_is_inferred_when_constants_will_not_do() {
    let folder = with_rule("v_ashrrev_i32 %d, 4, %x\n=> v_lshrrev_b32 %d, 4, %x");
    folder.waveproof("prove r.rules --infer").assert(1, &["added: if (i32)%x >= 0\n"]);
}

#[test]
fn a_fault_for_one_constant_is_found() {
    with_rule("s_mov_b32 %d, C\n=> s_mov_b32 %d, (C * 77 == 1 ? 0 : C)")
        .waveproof("prove r.rules")
        .assert(1, &["different"]);
    with_rule("s_mul_i32 %d, C, 77\nif C * 77 == 1\n=> s_mov_b32 %d, 1")
        .waveproof("prove r.rules")
        .assert(0, &["proved"]);
}

#[test]
fn a_rule_is_checked_on_each_target_that_it_claims() {
    let half = "v_mad_u16 %d, %a, 1, 0\n=> v_and_b32 %d, 0xffff, %a";
    with_rule(half).waveproof("prove r.rules").assert(1, &["on gfx9"]);
    with_rule(&format!("on gfx8\n{half}")).waveproof("prove r.rules").assert(0, &["proved"]);
}

#[test]
fn a_rule_that_is_only_tested_is_not_called_proved() {
    let folder = with_rule("v_and_b32 %d, %a, %a\n=> v_mov_b32 %d, %a");
    assert_eq!(
        folder.waveproof("prove r.rules --no-prove --trials 99 --json").json()["results"][0]["verdict"],
        "tested"
    );
}

#[test]
fn registers_that_coincide_are_checked() {
    let rule = "v_or3_b32 %d, %a, %b, %c\n=> v_or_b32 %d, %a, %b\nv_or_b32 %d, %d, %c";
    with_rule(rule).waveproof("prove r.rules").assert(1, &["where %d is %c", "`distinct %d, %c`"]);
    with_rule(&format!("distinct %d, %c\n{rule}")).waveproof("prove r.rules").assert(0, &["proved"]);
}

#[test]
fn each_kind_of_overlap_is_refuted_until_it_is_kept_apart() {
    for rule in include_str!("overlaps.rules").split("\n; where ").skip(1) {
        let (overlap, body) = rule.split_once('\n').unwrap();
        let folder = Folder::with(&[("r.rules", &format!("version 1\n{body}"))]);
        folder.waveproof("prove r.rules").assert(1, &[&format!("where {overlap}:")]);
        folder.write("r.rules", format!("version 1\n{}", body.replace("; distinct", "distinct")));
        folder.waveproof("prove r.rules --require-proof").assert(0, &[]);
    }
}

#[test]
fn opt_applies_no_overlap_that_is_not_proved() {
    let carry = "v_add_co_u32 %t, vcc, %a, %b\nv_cndmask_b32 %d, %t, 0, %m\ndistinct %m, vcc
        => v_add_u32 %t, %a, %b\nv_cndmask_b32 %d, %t, 0, %m";
    let first_lane = "s_mov_b64 %t, %m\nv_readfirstlane_b32 %d, %x\n=> v_readfirstlane_b32 %d, %x";
    for (rule, program, apart, overlapping) in [
        (carry, "v_add_co_u32 v0, vcc, v1, v2\nv_cndmask_b32_e64 v0, v0, 0, R\n", "s[2:3]", "vcc"),
        (first_lane, "s_mov_b64 R, s[4:5]\nv_readfirstlane_b32 s0, v0\ns_mov_b64 exec, -1\n", "s[2:3]", "exec"),
    ] {
        let folder = with_rule(&format!("on gfx9\n{rule}"));
        folder.waveproof("prove r.rules --require-proof").assert(0, &[]);
        for (register, is_left) in [(apart, false), (overlapping, true)] {
            let program = program.replace('R', register);
            folder.write("p.s", &program);
            let ran =
                folder.waveproof("opt p.s --rules r.rules --no-default-rules --mcpu gfx900 --live-out v0,s0 --steps");
            assert_eq!(ran.stdout == program, is_left, "{}", ran.stdout);
            assert!(!ran.stderr.contains("different"), "{}", ran.stderr);
        }
    }
}

#[test]
fn a_wrong_case_spoils_the_rules_that_use_its_shape() {
    let rules = repository_file("optimizer/rules/bit-tests.rules").replace("before_ashr(M, N % 32)", "M << N % 32");
    let says = ["probe: different", "merged-bit-test: unknown: it relies on the shape `probe`"];
    Folder::with(&[("r.rules", &rules)])
        .waveproof("prove r.rules --rule merged-bit-test --mcpu gfx900")
        .assert(1, &says);
}

#[test]
fn a_wrong_case_spoils_the_rules_above_it_too() {
    let rules = "version 1\nshape same %y -> %x\nmeans %y == %x\ncase %y -> %x\nv_mov_b32 %y, %x
        rule r\nv_not_b32 %d, %y\nsame %y -> %x\n=> v_not_b32 %d, %x\ncase %y -> %x\nv_bfrev_b32 %y, %x";
    for only in ["", "--rule r"] {
        let ran = Folder::with(&[("r.rules", rules)]).waveproof(&format!("prove r.rules --mcpu gfx900 {only}"));
        ran.assert(1, &["same: different", "r: unknown"]);
    }
}

#[test]
fn a_rule_that_can_never_apply_is_refused() {
    for (rule, says) in [
        ("v_mov_b32 %d, C\nif C < 3\nif C > 5\n=> v_mov_b32 %d, 0", "its conditions contradict each other"),
        ("on gfx9, wave32\nv_mov_b32 %d, %a\n=> v_mov_b32 %d, %a", "no target meets its `on` line"),
        ("v_pk_mov_b32 %d, %a, %a\n=> s_and_not1_b32 %e, 1, 2", "has no `v_pk_mov_b32`"),
        ("on gfx9\nv_add3_u32 %d, exec_lo, m0, 0\n=> v_mov_b32 %d, 0", "no target can encode both of its sides"),
    ] {
        with_rule(rule).waveproof("prove r.rules").assert(2, &[says]);
    }
}

#[test]
fn mistakes_are_pointed_at() {
    let doubling: String = (0..20).map(|n| format!("let A{} = A{n} + A{n}\n", n + 1)).collect();
    for (rule, says) in [
        ("v_mvo_b32 %d, %a\n=>", ["r.rules:3:1", "did you mean `v_mov_b32`?"]),
        ("v_mov_b32 %d, v1\n=>", ["r.rules:3:15", "registers are symbolic"]),
        ("v_mov_b32 %d\n=>", ["r.rules:3:1", "takes 2 operands"]),
        ("v_mov_b32 %d, C\nif C == K\n=>", ["r.rules:4:9", "`K` has no value here"]),
        ("v_mov_b32 %d, %a\n=> v_mov_b32 %d, %b", ["r.rules:2:1", "reads `%b`"]),
        ("v_mov_b32 %d, %a\n=> v_mov_b32 %d, (%a + 1)", ["r.rules:4:18", "cannot depend on a register"]),
        ("v_mov_b32 D, %a\n=>", ["r.rules:3:1", "a result is a register"]),
        ("v_mov_b32 %d, %a", ["r.rules:2:1", "then `=>`"]),
        ("ds_read_b32 %d, %a\n=>", ["r.rules:3:1", "only compute registers"]),
        ("for OP in and, adn\nv_{OP}_b32 %d, %a, %a\n=> v_mov_b32 %d, %a", ["r.rules:4:1", "v_adn_b32"]),
        (&format!("v_mov_b32 %d, A0\n{doubling}=>"), ["r.rules:13", "over 2000 parts"]),
    ] {
        with_rule(rule).waveproof("prove r.rules").assert(2, &says);
    }
    for (text, says) in
        [("rule r\n", "starts with its version"), ("version 2\n???", "use a later release"), ("version 1", "no rules")]
    {
        Folder::with(&[("r.rules", text)]).waveproof("prove r.rules").assert(2, &[says]);
    }
}

#[test]
fn line_endings_a_byte_order_mark_and_tabs_change_nothing() {
    let text = "\u{feff}version 1\r\n\r\nrule\tr ; é\r\n\tfor\tOP in and,\tor\r\n\tv_{OP}_b32\t%d,%a,%a\r\n=>\r\n\tv_mov_b32 %d, %a";
    Folder::with(&[("r.rules", text)]).waveproof("prove r.rules").assert(0, &["r: proved"]);
}
