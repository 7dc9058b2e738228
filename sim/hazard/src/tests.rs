use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use waveproof_asm::diagnostic::Source;
use waveproof_asm::target::{Target, Wave};
use waveproof_asm::{self as asm, Module, TargetRequest};
use waveproof_reg::Reg;

use super::hazard::assemble;
use super::search::findings;
use super::*;

fn parse(target: &str, code: &str) -> Module {
    let (mcpu, wave) = target.strip_suffix("/64").map_or((target, None), |mcpu| (mcpu, Some(Wave::W64)));
    let request = TargetRequest { mcpu: Some(mcpu.into()), wave };
    asm::parse(&Source::new("test.s", &code.replace(';', "\n")), &request).unwrap_or_else(|error| panic!("{error}"))
}

fn faults_of(module: &Module) -> Vec<Hazard> {
    faults(module, &module.functions[0])
}

fn cure_of(fault: &Hazard, module: &Module) -> String {
    fault.cure.as_ref().unwrap().display(module.target).to_string()
}

#[test]
fn each_case_needs_its_cure_and_each_rule_has_a_case() {
    let mut broken = Vec::new();
    for case in include_str!("cases.txt").lines().filter(|line| line.starts_with("gfx")) {
        let (target, code) = case.split_once(": ").unwrap();
        let position = |start: &str| start.split(';').filter(|it| it.contains('_') || it.contains("exp ")).count();
        if let Some((start, end)) = code.split_once(['!', '?']) {
            let module = parse(target, &format!("{start}{end}"));
            let is_marked = |it: &Hazard| it.consumer == position(start) && it.cure.is_none() == code.contains('!');
            let fault = findings(&module, &[&module.functions[0]]).into_iter().find(is_marked);
            broken.push((fault.unwrap_or_else(|| panic!("no fault in {case}")).cause, module.target));
            continue;
        }
        assert_eq!(faults_of(&parse(target, &code.replace(['{', '}'], ""))), [], "{case}");
        if let [start, cure, end] = code.split(['{', '}']).collect::<Vec<_>>()[..] {
            let module = parse(target, &format!("{start}{end}"));
            let [fault, ..] = &faults_of(&module)[..] else { panic!("no fault in {case}") };
            let expected = assemble(cure, module.target).display(module.target).to_string();
            assert_eq!((cure_of(fault, &module), fault.consumer), (expected, position(start)), "{case}");
            broken.push((fault.cause, module.target));
        }
    }
    for rule in rules::RULES {
        let is_shown =
            |&(cause, target): &(Cause, Target)| cause == Cause::WaitStates(rule.name) && rule.targets.include(target);
        assert!(broken.iter().any(is_shown), "no case for `{}`", rule.name);
    }
    for ban in forbidden::BANS.iter().filter(|ban| !ban.name.contains("0x3f")) {
        assert!(broken.iter().any(|&(cause, _)| cause == Cause::Forbidden(ban.name)), "no case for `{}`", ban.name);
    }
}

#[test]
fn only_an_assembler_can_avoid_a_branch_by_0x3f_words() {
    let over =
        |branch: &str, nops| faults_of(&parse("gfx1010", &format!("{branch};{}.L:", "s_nop 0;".repeat(nops)))).len();
    assert_eq!([over("s_branch 63", 63), over("s_branch 64", 64), over("s_branch .L", 63)], [1, 0, 0]);
}

#[test]
fn a_full_counter_finishes_its_oldest_operation() {
    let after = |count: usize, target: &str| {
        let code = format!("ds_read_b32 v1, v0; {} v_not_b32 v1, v1", "ds_write_b32 v0, v2;".repeat(count));
        faults_of(&parse(target, &code)).len()
    };
    assert_eq!([after(14, "gfx950"), after(15, "gfx950"), after(62, "gfx1200"), after(63, "gfx1200")], [1, 0, 1, 0]);
}

#[test]
fn a_scratch_store_ends_before_vgprs_are_released() {
    let module =
        parse("gfx1100", "scratch_store_b32 v0, v2, off; s_nop 0; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS); s_endpgm");
    assert_eq!(cure_of(&faults_of(&module)[0], &module), "s_waitcnt_vscnt null, 0");
}

#[test]
fn a_split_group_has_no_lds_for_a_flat_load_to_read() {
    let mut module = parse("gfx90a", "flat_load_dword v0, v[0:1]; s_waitcnt vmcnt(0); v_not_b32 v0, v0");
    assert_eq!(faults_of(&module).len(), 1);
    module.functions[0].features.is_tg_split = true;
    assert_eq!(faults_of(&module), []);
}

#[test]
fn a_count_stops_at_the_counters_limit() {
    let after = |count: usize, target: &str, first: &str, later: &str| {
        let module = parse(target, &format!("{first}; {} v_not_b32 v1, v1", format!("{later};").repeat(count)));
        faults_of(&module).first().map(|fault| cure_of(fault, &module))
    };
    let (load, store) = ("buffer_load_dword v1, off, s[0:3], 0", "buffer_store_dword v2, off, s[0:3], 0");
    assert_eq!(after(300, "gfx803", load, store).unwrap(), "s_waitcnt vmcnt(14)");
    assert_eq!(after(62, "gfx900:xnack-", load, store).unwrap(), "s_waitcnt vmcnt(62)");
    assert_eq!(after(6, "gfx600", &store.replace("v2", "v1"), store).unwrap(), "s_waitcnt expcnt(6)");
    assert_eq!(after(7, "gfx600", &store.replace("v2", "v1"), store), None);
}

#[test]
fn a_callee_is_searched_too() {
    let code = ".type main,@function; main:; s_getpc_b64 s[4:5]; s_add_u32 s4, s4, f@rel32@lo+4
        s_addc_u32 s5, s5, f@rel32@hi+12; s_swappc_b64 s[30:31], s[4:5]; s_endpgm
        .type f,@function; f:; v_not_b32 v0, v0; s_setpc_b64 s[30:31]";
    let first = &faults_of(&parse("gfx900", code))[0];
    assert_eq!((first.consumer, first.producer), (5, None));
}

/// The consumers of the faults that a rewrite adds, if only v0 is observed.
fn added(target: &str, before: &str, after: &str) -> Vec<usize> {
    let [before, after] = [before, after].map(|code| parse(target, code));
    let comparison = compare((&before, &before.functions[0]), (&after, &after.functions[0]), &|reg| reg == Reg::V(0));
    let mut consumers: Vec<usize> = comparison.added.iter().map(|fault| fault.consumer).collect();
    consumers.dedup();
    consumers
}

const NONE: [usize; 0] = [];

#[test]
fn code_without_any_waits_may_be_rewritten_freely() {
    let before = "ds_read_b32 v1, v0; v_mul_lo_u32 v0, v1, 8";
    assert_eq!(added("gfx900", before, "ds_read_b64 v[4:5], v0; v_lshlrev_b32 v0, 3, v4; v_not_b32 v5, v5"), NONE);
    assert_eq!(added("gfx900", before, "ds_read_b32 v1, v0; v_not_b32 v2, v1; v_mov_b32_dpp v0, v2 row_shr:1"), [2]);
    assert_eq!(added("gfx900", "ds_read_b32 v0, v0", "ds_read_b32 v1, v0; v_mov_b32 v0, v1"), [1]);
    let select = "v_cmp_eq_u32 vcc, v0, v1; v_cndmask_b32 v0, v1, v2, vcc";
    assert_eq!(added("gfx942", select, &format!("{select}; {select}")), NONE);
}

#[test]
fn one_fault_excuses_one_fault() {
    let (wait, first, second) = ("s_waitcnt lgkmcnt(0)", "ds_read_b32 v1, v0", "ds_read_b32 v2, v0 offset:4");
    let before = format!("{first}; v_not_b32 v3, v1; {second}; {wait}; v_not_b32 v4, v2");
    assert_eq!(added("gfx900", &before, &before.replace("v1", "v7")), NONE);
    assert_eq!(added("gfx900", &before, &before.replace(first, "ds_read_u16 v1, v0")), NONE);
    assert_eq!(added("gfx900", &before, &before.replace(wait, "")), [3]);
    assert_eq!(
        added("gfx900", &before, &format!("{first}; {wait}; v_not_b32 v3, v1; {second}; v_not_b32 v4, v2")),
        [4]
    );
}

#[test]
fn only_observed_registers_must_have_arrived_at_the_end() {
    let load = |reg| format!("ds_read_b32 {reg}, v5");
    let waited = |reg| format!("{}; s_waitcnt lgkmcnt(0)", load(reg));
    assert_eq!(added("gfx900", &waited("v0"), &load("v0")), [1]);
    assert_eq!(added("gfx900", &waited("v1"), &load("v1")), NONE);
    assert_eq!(added("gfx900", &load("v0"), &load("v0")), NONE);
    let fill = "global_load_lds_dword v[0:1], off";
    assert_eq!(added("gfx942", &format!("{fill}; s_waitcnt vmcnt(0)"), fill), [1]);
}

#[test]
fn traffic_may_cross_only_the_barriers_that_it_crossed() {
    let (store, wait) = ("ds_write_b32 v0, v1", "s_waitcnt lgkmcnt(0)");
    let before = format!("{store}; s_barrier; {store}; {wait}; s_barrier");
    assert_eq!(faults_of(&parse("gfx90a", &before)), []);
    assert_eq!(added("gfx90a", &before, &before), NONE);
    assert_eq!(added("gfx90a", &before, &before.replace(wait, "")), [3]);
    let release = "global_store_b32 v[0:1], v2, off; s_wait_storecnt 0; s_barrier_signal -1; s_barrier_wait -1";
    assert_eq!(added("gfx1200", release, &release.replace("storecnt", "loadcnt")), [2]);
}

#[test]
fn a_wait_that_only_orders_a_store_must_stay() {
    let (data, flag) = ("global_store_dword v0, v1, s[0:1]", "global_atomic_add v0, v2, s[2:3]");
    for (target, wait) in [("gfx900", "s_waitcnt vmcnt(0)"), ("gfx1030", "s_waitcnt_vscnt null, 0")] {
        let release = format!("{data}; {wait}; {flag}");
        assert_eq!(added(target, &release, &format!("{data}; {flag}")), [1]);
        assert_eq!(added(target, &release, &format!("{data}; s_nop 0; {wait}; {flag}")), NONE);
        assert_eq!(added(target, &format!("{data}; {flag}"), &release), NONE);
        // A plain store may move above a volatile one.
        assert_eq!(added(target, &format!("{data}; {wait}; {data}"), &format!("{data}; {data}; {wait}")), NONE);
    }
    let in_lds = "ds_store_b32 v0, v1; s_wait_dscnt 0; ds_add_u32 v2, v1";
    assert_eq!(added("gfx1200", in_lds, &in_lds.replace("dscnt 0", "dscnt 1")), [2]);
    let flat = "flat_store_dword v[0:1], v2; s_waitcnt lgkmcnt(0); flat_store_dword v[0:1], v3";
    assert_eq!(added("gfx803", flat, &flat.replace("lgkmcnt", "expcnt")), NONE);
    // This wait is for the reload, and ends the store by the way.
    let reloading = format!("{data}; scratch_load_dword v2, off, s32; s_waitcnt vmcnt(0); {flag}");
    assert_eq!(added("gfx900", &reloading, &format!("{data}; {flag}")), NONE);
}

#[test]
fn an_old_flat_load_needs_both_counters_if_the_original_thought_so() {
    let both = "flat_load_dword v2, v[0:1]; s_waitcnt vmcnt(0) lgkmcnt(0); v_not_b32 v0, v2";
    let one = both.replace("lgkmcnt(0)", "");
    assert_eq!(added("gfx803", both, &one), [2]);
    assert_eq!(added("gfx803", &format!("s_load_dword s0, s[0:1], 0; {both}"), &one), NONE);
    let with_scalar = |code: &str| format!("s_load_dword s0, s[0:1], 0; s_waitcnt lgkmcnt(0); {code}");
    assert_eq!(added("gfx803", &with_scalar(both), &with_scalar(&one)), [4]);
    // At -O0 a release waits for lgkmcnt, whatever is in flight.
    let release = "flat_load_dword v2, v[0:1]; s_waitcnt vmcnt(0) lgkmcnt(0); flat_store_dword v[4:5], v2";
    assert_eq!(added("gfx803", &format!("v_mov_b32 v3, v1; {release}"), &release.replace("lgkmcnt(0)", "")), NONE);
    // Here the wait may have been for the second load alone.
    let second = "flat_load_dword v3, v[4:5]; s_waitcnt vmcnt(0) lgkmcnt(0)";
    let together = format!("flat_load_dword v2, v[0:1]; {second}; v_not_b32 v0, v2");
    assert_eq!(added("gfx803", &together, &format!("{one}; {second}")), NONE);
}

const PIECES: [&str; 14] = [
    "global_load_dword vA, vB, s[0:1]",
    "global_store_dwordx4 vA, v[0:3], s[0:1]",
    "flat_load_dword vA, v[0:1]",
    "ds_read_b32 vA, vB",
    "s_load_dword sA, s[0:1], 0",
    "v_rcp_f32 vA, vB",
    "v_readfirstlane_b32 sA, vB",
    "v_mov_b32_dpp vA, vB row_shr:1",
    "v_add_f32 vA, sB, vB",
    "v_div_fmas_f32 vA, vB, vB, vB",
    "v_cmp_eq_u32 vA, vB",
    "s_not_b32 sA, sB",
    "s_cbranch_scc0 .LA",
    "s_mov_b32 exec_lo, sB",
];

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn inserting_cures_ends_in_code_without_faults(
        target in prop::sample::select(&["gfx900", "gfx942", "gfx1010", "gfx1100/64", "gfx1200"][..]),
        code in prop::collection::vec((prop::sample::select(&PIECES[..]), 0..4u8, 0..4u8), 4..20),
    ) {
        let mut lines: Vec<String> =
            code.iter().map(|(piece, a, b)| piece.replace('A', &a.to_string()).replace('B', &b.to_string())).collect();
        (0..4).for_each(|label| lines.insert(label * lines.len() / 4, format!(".L{label}:")));
        let original = parse(target, &lines.join(";"));
        for cures in 0.. {
            let module = parse(target, &lines.join(";"));
            let sides = [&original, &module].map(|it| (it, &it.functions[0]));
            prop_assert_eq!(compare(sides[1], sides[1], &|_| true).added, []);
            let Some(fault) = faults_of(&module).into_iter().next() else {
                prop_assert_eq!(compare(sides[1], sides[0], &|_| false).added.is_empty(), cures == 0);
                break;
            };
            prop_assert!(cures < 4 * code.len());
            let line = (0..lines.len()).filter(|&n| !lines[n].ends_with(':')).nth(fault.consumer).unwrap();
            lines.insert(line, cure_of(&fault, &module));
        }
    }
}
