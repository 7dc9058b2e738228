//! From two programs to a verdict: what runs show, and then what none can.

use waveproof_sim::diagnostic::Diagnostic;
use waveproof_sim::state::State;

use crate::assume::Assumption;
use crate::contract::{Contract, Kind};
use crate::decide::{conclude, decide};
use crate::report::{Assumed, Corner, Note, Seen};
use crate::testing::{self, Replay};
use crate::{Counterexample, Options, Pair, Report, Subject, Verdict, callees, descriptor, missing_waits, proof};

/// Checks that the second subject does what the first does.
pub fn check(subjects: [&dyn Subject; 2], contract: &Contract, options: &Options) -> Result<Report, Diagnostic> {
    options.unless_cancelled(|| {
        Ok(check_code(subjects, contract, options, check_runs(subjects, contract, options, None)?))
    })
}

/// The part of a check that no run shows.
pub(crate) fn check_code(
    subjects: [&dyn Subject; 2],
    contract: &Contract,
    options: &Options,
    report: Report,
) -> Report {
    let (observed, assumed) = (report.observed.clone(), report.assumed.clone());
    let report = descriptor::account_for(subjects, contract, options, report);
    let report = missing_waits::account_for(subjects, contract, options, report);
    let report = match report.passes().then(|| callees::relied_on(subjects, contract, options)).flatten() {
        Some(obligation) => report.failing(obligation),
        None => report,
    };
    Report { observed, assumed, ..report }
}

/// The part of a check that is about what the sides do on an input. A `suspect` is tried ahead of all others.
pub(crate) fn check_runs(
    subjects: [&dyn Subject; 2],
    contract: &Contract,
    options: &Options,
    suspect: Option<&State>,
) -> Result<Report, Diagnostic> {
    let pair = Pair::new(subjects, contract, options.folding);
    let mut report = match suspect.and_then(|input| Replay::new(&pair).finding(input)) {
        Some(finding) => conclude(&pair, &finding),
        None => options.unless_cancelled(|| Ok(decide(&pair, options)))?,
    };
    if let Some(finding) = report.passes().then(|| testing::test_private_lds(&pair, options)).flatten() {
        report = Report { trials: report.trials, ..conclude(&pair, &finding) };
    }
    if report.trials == 0 && suspect.is_none() && proof::is_contradictory(&pair) {
        let texts: Vec<String> = contract.preconditions.assumptions().map(|it| format!("`{}`", it.text())).collect();
        return Err(Diagnostic::new("no input meets the assumptions").help(format!("they are {}", texts.join(", "))));
    }
    if report.verdict == Verdict::Different && contract.refinement.is_none() {
        report = look_past_corner_cases(subjects, contract, options, report);
    }
    if options.smt_lib {
        match proof::smt_lib(&pair, options) {
            Ok(script) => report.smt_lib = Some(script),
            Err(why) => report.notes.push(Note::NoSmtLib(why)),
        }
    }
    let assumed = Assumed::by(contract, subjects, &pair.preconditions);
    Ok(Report { observed: contract.describe_observed(), assumed, ..report })
}

/// A difference in a corner that the user may not care about is reported as such, unless there is a plainer one.
fn look_past_corner_cases(
    subjects: [&dyn Subject; 2],
    contract: &Contract,
    options: &Options,
    mut report: Report,
) -> Report {
    let (mut narrowed, mut excluded) = (contract.clone(), Vec::new());
    while let Some(corner) = report.counterexample.as_ref().and_then(|found| exclude_corner(&mut narrowed, found)) {
        excluded.push(corner);
        let elsewhere = decide(&Pair::new(subjects, &narrowed, options.folding), options);
        if elsewhere.verdict != Verdict::Different {
            report.notes.push(Note::OutsideCorner { corner, excluded, verdict: elsewhere.verdict });
            break;
        }
        report = elsewhere;
    }
    report
}

/// Narrows the contract so that it leaves out the corner that a counterexample is in.
fn exclude_corner(contract: &mut Contract, found: &Counterexample) -> Option<Corner> {
    let is_nan = |value: &Seen| matches!(*value, Seen::Word(word) if contract.may_be_nan(word));
    let active = Assumption::some_lane_is_active(found.state.wave);
    if found.state.exec() == 0 && contract.preconditions.assumptions().all(|it| it.text() != active.text()) {
        contract.assume(active);
        Some(Corner::NoActiveLane)
    } else if contract.kind == Kind::Snippet
        && !contract.active_lanes_only
        && found.differences.iter().all(|it| it.inactive)
    {
        contract.active_lanes_only = true;
        Some(Corner::InactiveLanes)
    } else if !contract.nans_equal && found.differences.iter().all(|it| it.values.iter().all(is_nan)) {
        contract.nans_equal = true;
        Some(Corner::Nans)
    } else {
        None
    }
}
