//! From two programs to a verdict.

use waveproof_sim::diagnostic::Diagnostic;
use waveproof_sim::state::State;
use waveproof_sim::uop::{FloatOp, Folding, Op};

use crate::assume::Assumption;
use crate::contract::{Contract, Kind};
use crate::proof::{self, Proof};
use crate::testing::{self, Finding, Replay, Tally};
use crate::{Counterexample, Pair, Report, SIDES, Subject, Verdict};

/// Most differences show within this many trials, and sooner than a solver would find them.
const BRIEF_TRIALS: u64 = 128;

/// How hard to look. The default tests briefly, tries a proof, and tests in full if that fails.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub seed: u64,
    /// Exactly this many inputs are generated. Without it, a few before a proof, and failing that as many as fit a
    /// fixed amount of work.
    pub trials: Option<u64>,
    /// That amount, if not the default of about half a second.
    pub work: Option<u64>,
    pub folding: Folding,
    /// `None` only tests.
    pub proof: Option<proof::Settings>,
    /// Whether to fill in [`Report::smt_lib`].
    pub smt_lib: bool,
}

impl Default for Options {
    fn default() -> Options {
        let proof = Some(proof::Settings::default());
        Options { seed: 0, trials: None, work: None, folding: Folding::On, proof, smt_lib: false }
    }
}

/// Checks that the second subject does what the first does.
pub fn check(subjects: [&dyn Subject; 2], contract: &Contract, options: &Options) -> Result<Report, Diagnostic> {
    let mut report = decide(subjects, contract, options);
    if report.trials == 0 && proof::is_contradictory(subjects[0], contract) {
        let texts: Vec<String> = contract.assumptions.iter().map(|it| format!("`{}`", it.text())).collect();
        return Err(Diagnostic::new("no input meets the assumptions").help(format!("they are {}", texts.join(", "))));
    }
    if report.verdict == Verdict::Different && contract.refinement.is_none() {
        report = look_past_corner_cases(subjects, contract, options, report);
    }
    if options.smt_lib {
        let pair = Pair::new(subjects, contract, options.folding, 0);
        match proof::smt_lib(&pair, options.folding, &options.proof.unwrap_or_default()) {
            Ok(script) => report.smt_lib = Some(script),
            Err(why) => report.notes.push(format!("there is no SMT-LIB for it: {why}")),
        }
    }
    let report = crate::descriptor::account_for(subjects, contract, options, report);
    let report = crate::faults::account_for(subjects, contract, options, report);
    Ok(Report { observed: contract.describe_observed(), assumed: contract.describe_assumed(subjects), ..report })
}

pub(crate) fn decide(subjects: [&dyn Subject; 2], contract: &Contract, options: &Options) -> Report {
    let pair = Pair::new(subjects, contract, options.folding, 0);
    let Some(settings) = &options.proof else { return test(&pair, options) };
    let brief = test(&pair, &Options { trials: options.trials.or(Some(BRIEF_TRIALS)), ..*options });
    let in_full = |brief| if options.trials.is_some() { brief } else { test(&pair, options) };
    // Some assumptions are never met by chance.
    let is_starved = brief.trials == 0 && options.trials != Some(0) && beyond_reach(&pair).is_none();
    let has_solved_input = is_starved && proof::finds_valid_input(&pair, settings);
    let (tested, is_full) = match brief.verdict {
        Verdict::Unknown if !has_solved_input => (in_full(brief), true),
        _ => (brief, false),
    };
    // A valid input also shows that the assumptions can be met, so that a proof is not vacuous.
    if tested.verdict != Verdict::Tested && !has_solved_input {
        return tested;
    }
    let report = match proof::prove(&pair, options.folding, settings) {
        Proof::Proved => Report::new(Verdict::Proved, "equal for every input"),
        Proof::Refuted(state) => refute(&pair, &state),
        Proof::Doubtful(reason) => Report::new(Verdict::Unknown, reason),
        Proof::Open(why) => {
            let mut report = if is_full { tested } else { in_full(tested) };
            if report.verdict == Verdict::Tested {
                report.reason += &format!("; not proved: {why}");
            }
            return report;
        }
    };
    Report { trials: tested.trials + u64::from(has_solved_input), ..report }
}

fn test(pair: &Pair, options: &Options) -> Report {
    let tally = testing::test(pair, options);
    let report = match &tally.finding {
        Some(Finding::Different(state)) => refute(pair, state),
        Some(Finding::Inconclusive(reason)) => Report::new(Verdict::Unknown, reason),
        None => pass(pair, &tally),
    };
    Report { trials: tally.valid, ..report }
}

/// Shrinks an input on which the sides differ, and confirms it without folding.
fn refute(pair: &Pair, input: &State) -> Report {
    let mut smallest = testing::shrink(pair, input.clone());
    // Without folding, a side may read registers that did not matter so far. They too have to be valid.
    let missing: Vec<_> = pair.contract.fixed.iter().filter(|&(&reg, _)| !smallest.has(reg)).collect();
    missing.into_iter().for_each(|(&reg, known)| smallest.set(reg, known.impose(0)));
    let replay =
        |nudge| Replay::new(&Pair::new(pair.subjects, pair.contract, Folding::Off, nudge)).counterexample(&smallest);
    let Some(counterexample) = replay(0) else {
        return Report::new(
            Verdict::Unknown,
            "a difference did not replay without folding, which is a fault in waveproof",
        );
    };
    let mut report = Report::new(Verdict::Different, counterexample.summary());
    let approximates = pair
        .programs
        .iter()
        .flat_map(|program| program.ops())
        .any(|op| matches!(op, Op::Float(FloatOp::Approximate(_), _)));
    if approximates && [-1, 1].into_iter().any(|nudge| replay(nudge).is_none()) {
        report.notes.push(
            "this depends on the last bit of an approximate instruction, which hardware may round the other way".into(),
        );
    }
    Report { counterexample: Some(counterexample), ..report }
}

/// Why neither trials nor a proof would be enough.
fn beyond_reach(pair: &Pair) -> Option<String> {
    let unmodelled = (0..2).find_map(|side| Some(pair.describe(side, pair.programs[side].unmodelled()?)));
    unmodelled.or_else(|| Some(crate::descriptor::findings(pair).first()?.to_string()))
}

fn pass(pair: &Pair, tally: &Tally) -> Report {
    if let Some(reason) = beyond_reach(pair) {
        return Report::new(Verdict::Unknown, reason);
    }
    let mut skipped = tally.skipped.iter().map(|(reason, count)| format!("{count} inputs were left out: {reason}"));
    if tally.valid == 0 {
        return Report::new(
            Verdict::Unknown,
            format!("no valid trial; {}", skipped.next().as_deref().unwrap_or("none was asked for")),
        );
    }
    let mut notes: Vec<String> = skipped.collect();
    for (side, name) in SIDES.into_iter().enumerate() {
        let places: Vec<String> =
            tally.unreached(pair, side).map(|instruction| pair.subjects[side].location(instruction)).collect();
        if !places.is_empty() {
            notes.push(format!("no trial reached these blocks of {name}: {}", places.join(", ")));
        }
    }
    Report { notes, ..Report::new(Verdict::Tested, format!("no difference in {} trials", tally.valid)) }
}

/// A difference in a corner that the user may not care about is reported as such, unless there is a plainer one.
fn look_past_corner_cases(
    subjects: [&dyn Subject; 2],
    contract: &Contract,
    options: &Options,
    mut report: Report,
) -> Report {
    let mut narrowed = contract.clone();
    let mut flags = Vec::new();
    while let Some((corner, flag)) =
        report.counterexample.as_ref().and_then(|found| exclude_corner(&mut narrowed, found))
    {
        flags.push(flag);
        let elsewhere = decide(subjects, &narrowed, options);
        if elsewhere.verdict != Verdict::Different {
            let note = format!(
                "a difference was found only {corner}; with {} the verdict is {}",
                flags.join(" "),
                elsewhere.verdict
            );
            report.notes.push(note);
            break;
        }
        report = elsewhere;
    }
    report
}

/// Narrows the contract so that it leaves out the corner that a counterexample is in, and names both.
fn exclude_corner(contract: &mut Contract, found: &Counterexample) -> Option<(&'static str, &'static str)> {
    let looks_like_nan = |value: &String| {
        let bits = u32::from_str_radix(value.trim_start_matches("0x"), 16).unwrap_or(0);
        contract.formats.iter().any(|format| format.is_nan(u64::from(bits) << format.bits().saturating_sub(32)))
    };
    let active = Assumption::some_lane_is_active(found.state.wave);
    if found.state.exec() == 0 && contract.assumptions.iter().all(|assumption| assumption.text() != active.text()) {
        contract.assumptions.push(active);
        Some(("when exec == 0", "--assume 'exec != 0'"))
    } else if contract.kind == Kind::Snippet
        && !contract.active_lanes_only
        && found.differences.iter().all(|it| it.inactive)
    {
        contract.active_lanes_only = true;
        Some(("in inactive lanes", "--active-lanes"))
    } else if !contract.nans_equal && found.differences.iter().all(|it| it.values.iter().all(looks_like_nan)) {
        contract.nans_equal = true;
        Some(("between one NaN and another", "--nan-equal"))
    } else {
        None
    }
}
