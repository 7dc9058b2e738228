//! Missing waits, as `check` reports them.

use waveproof_checker::contract::Request;
use waveproof_checker::report::Note;
use waveproof_checker::{Options, Report, Verdict, check_modules};
use waveproof_sim::asm::{self, Module, TargetRequest};
use waveproof_sim::diagnostic::Source;
use waveproof_sim::reg::Reg;
use waveproof_sim::run;

const LOAD: &str = "global_load_dword v2, v[0:1], off\n";
const WAIT: &str = "s_waitcnt vmcnt(0)\n";

fn check(before: &str, after: &str, request: &Request) -> (Report, [Module; 2]) {
    let sources = [&Source::new("before.s", before), &Source::new("after.s", after)];
    let modules = asm::parse_pair(sources, &TargetRequest { mcpu: Some("gfx900".into()), wave: None }).unwrap();
    let options = Options { trials: Some(256), ..Options::default() };
    (check_modules(&modules, None, request, &options).unwrap().remove(0), modules)
}

fn without_wait(before: &str, request: &Request) -> (Report, [Module; 2]) {
    check(before, &before.replace(WAIT, ""), request)
}

#[test]
fn a_dropped_wait_is_a_difference_with_an_input_that_gets_there() {
    let before = format!("{LOAD}s_cmp_eq_u32 s0, 7\ns_cbranch_scc0 .L\n{WAIT}v_not_b32 v3, v2\n.L:\ns_waitcnt 0");
    let (report, modules) = without_wait(&before, &Request::default());
    assert_eq!(report.verdict, Verdict::Different);
    assert_eq!(
        report.reason.to_string(),
        "after.s:4:1: v2 is read while the global_load_dword at after.s:1:1 may still be in flight; \
         insert `s_waitcnt vmcnt(0)` before it"
    );
    let state = report.counterexample.unwrap().state;
    assert_eq!((state.get(Reg::S(0), 0), state.exec().count_ones()), (7, 1));
    for module in &modules {
        assert!(run::run(module, &module.functions[0], &state, Default::default()).is_ok());
    }
}

#[test]
fn a_difference_in_values_comes_first() {
    let (report, _) =
        check(&format!("{LOAD}{WAIT}v_not_b32 v3, v2"), &format!("{LOAD}v_mov_b32 v3, v2"), &Request::default());
    assert!(report.reason.to_string().starts_with("v3 in lane"), "{}", report.reason);
    assert!(report.notes.iter().any(|note| matches!(note, Note::AlsoLacksWait(_))));
}

#[test]
fn a_fault_behind_an_unmodelled_instruction_still_has_a_valid_input() {
    let before = format!("image_load v5, v4, s[0:7] dmask:0x1 unorm\n{WAIT}v_not_b32 v3, v5");
    let request = Request { assumptions: vec![Source::new("--assume", "s9 == 5")], ..Request::default() };
    let (report, _) = without_wait(&before, &request);
    assert_eq!(report.verdict, Verdict::Different);
    assert_eq!(report.counterexample.unwrap().state.get(Reg::S(9), 0), 5);
}

#[test]
fn a_load_in_flight_at_the_end_matters_if_it_is_observed() {
    let verdict = |live_out| {
        let request = Request { live_out: vec![Source::new("--live-out", live_out)], ..Request::default() };
        without_wait(&format!("{LOAD}{WAIT}"), &request).0.verdict
    };
    assert_eq!(verdict("v2"), Verdict::Different);
    assert!(verdict("v3") <= Verdict::Tested);
}

#[test]
fn a_fault_on_both_sides_is_only_a_note() {
    let (report, _) =
        check(&format!("{LOAD}v_not_b32 v3, v2"), &format!("{LOAD}v_xor_b32 v3, -1, v2"), &Request::default());
    assert!(report.verdict <= Verdict::Tested);
    assert!(report.notes.iter().any(|note| matches!(note, Note::BothLackWaits(_))));
}
