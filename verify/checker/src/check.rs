//! From two programs to a verdict.

use waveproof_sim::asm::IMAGE;
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_sim::state::State;
use waveproof_sim::uop::{Bound, Folding};

use crate::assume::Assumption;
use crate::contract::{Contract, Kind};
use crate::proof::{self, Proof};
use crate::testing::{self, DEFAULT_WORK, Finding, Replay, TrialStats};
use crate::{Counterexample, Pair, Report, Subject, Verdict, code_address, coverage, descriptor, missing_waits};

/// Most differences show within this many trials, and sooner than a solver would find them.
const BRIEF_TRIALS: u64 = 128;
/// Each bound of the approximations gets this share of the work, or of the trials.
const BOUND_SHARE: u64 = 8;
/// What the solver gets to find an input, where no trial was valid.
const INPUT_SEARCH: proof::Settings = proof::Settings::within(10_000_000);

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
    let report = check_runs(subjects, contract, options, None)?;
    Ok(check_code(subjects, contract, options, report))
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
        None => decide(&pair, options),
    };
    if report.trials == 0 && suspect.is_none() && proof::is_contradictory(&pair) {
        let texts: Vec<String> = contract.preconditions.assumptions().map(|it| format!("`{}`", it.text())).collect();
        return Err(Diagnostic::new("no input meets the assumptions").help(format!("they are {}", texts.join(", "))));
    }
    if report.verdict == Verdict::Different && contract.refinement.is_none() {
        report = look_past_corner_cases(subjects, contract, options, report);
    }
    if options.smt_lib {
        match proof::smt_lib(&pair, options.folding, &options.proof.unwrap_or_default()) {
            Ok(script) => report.smt_lib = Some(script),
            Err(why) => report.notes.push(format!("there is no SMT-LIB for it: {why}")),
        }
    }
    let assumed = contract.describe_assumed(subjects, &pair.preconditions);
    Ok(Report { observed: contract.describe_observed(), assumed, ..report })
}

/// A few trials, then a proof, and failing that all the trials that it takes to earn a pass.
pub(crate) fn decide(pair: &Pair, options: &Options) -> Report {
    let Some(settings) = &options.proof else { return test(pair, options, None) };
    let brief = testing::test(pair, &Options { trials: options.trials.or(Some(BRIEF_TRIALS)), ..*options });
    if brief.finding.is_some() || beyond_reach(pair).is_some() {
        return if brief.is_refuted() { judge(pair, brief, options) } else { test(pair, options, Some(brief)) };
    }
    // A valid input shows that the preconditions can be met, so that a proof is not vacuous.
    let is_starved = brief.valid == 0;
    if is_starved && (options.trials == Some(0) || proof::valid_input(pair, &INPUT_SEARCH).is_none()) {
        let tested = test(pair, options, Some(brief));
        return if tested.verdict == Verdict::Tested {
            prove(pair, options, settings, tested.trials, || tested)
        } else {
            tested
        };
    }
    let rereads = brief.rereads;
    let report = prove(pair, options, settings, brief.valid.max(1), || test(pair, options, Some(brief.clone())));
    if report.verdict == Verdict::Proved && rereads {
        return unproved(test(pair, options, Some(brief)), "only trials let other waves write what is read again");
    }
    report
}

/// `trials` were valid so far.
fn prove(
    pair: &Pair,
    options: &Options,
    settings: &proof::Settings,
    trials: u64,
    otherwise: impl FnOnce() -> Report,
) -> Report {
    let report = match proof::prove(pair, options.folding, settings) {
        Proof::Proved => Report::new(Verdict::Proved, "equal for every input"),
        Proof::Refuted(state) => refute(pair, &state),
        Proof::Doubtful(reason) => Report::new(Verdict::Unknown, reason),
        Proof::Open(why) => return unproved(otherwise(), &why),
    };
    Report { trials, ..report }
}

fn unproved(mut report: Report, why: &str) -> Report {
    if report.verdict == Verdict::Tested {
        report.reason += &format!("; not proved: {why}");
    }
    report
}

/// Where the number of trials is given, the `brief` ones were all of them.
fn test(pair: &Pair, options: &Options, brief: Option<TrialStats>) -> Report {
    let stats = brief.filter(|_| options.trials.is_some()).unwrap_or_else(|| testing::test(pair, options));
    judge(pair, stats, options)
}

fn judge(pair: &Pair, mut stats: TrialStats, options: &Options) -> Report {
    let obstacle = beyond_reach(pair);
    let is_open = |stats: &TrialStats| stats.finding.is_none() && obstacle.is_none() && options.trials != Some(0);
    if is_open(&stats) && stats.valid == 0 {
        let found = proof::valid_input(pair, &INPUT_SEARCH);
        testing::test_around(pair, found.as_slice(), options).into_iter().for_each(|more| stats.absorb(more));
    }
    let coverage = if is_open(&stats) && stats.valid > 0 {
        coverage::complete(pair, &mut stats, options)
    } else {
        Default::default()
    };
    if is_open(&stats) && stats.valid > 0 {
        stats.finding = testing::test_late_rounds(pair, options);
    }
    let mut skipped = stats.skipped.iter().map(|(reason, count)| format!("{count} inputs were left out: {reason}"));
    let unknown = |reason| Report::new(Verdict::Unknown, reason);
    let report = if let Some(finding) = &stats.finding {
        conclude(pair, finding)
    } else if let Some(reason) = obstacle {
        unknown(reason)
    } else if stats.endless[0] && pair.memory.drops_polling(&pair.programs) {
        unknown("BEFORE may wait in a loop for another wave, and AFTER does not".into())
    } else if stats.valid == 0 {
        unknown(format!("no valid trial; {}", skipped.next().as_deref().unwrap_or("none was asked for")))
    } else {
        let passed = || Report::new(Verdict::Tested, format!("no difference in {} trials", stats.valid));
        let report = coverage.obstacle.or_else(|| fails_at_bound(pair, options)).map_or_else(passed, unknown);
        Report { notes: skipped.chain(coverage.notes).collect(), ..report }
    };
    Report { trials: stats.valid.max(stats.finding.is_some().into()), only_after_ends: stats.only_after_ends, ..report }
}

fn conclude(pair: &Pair, finding: &Finding) -> Report {
    match finding {
        Finding::Different(input) | Finding::Fault(input) => refute(pair, input),
        Finding::Inconclusive(reason) => Report::new(Verdict::Unknown, reason),
    }
}

/// A pass has to hold however hardware's approximations err. That it does not is no proof that some hardware fails.
fn fails_at_bound(pair: &Pair, options: &Options) -> Option<String> {
    let work = Some(options.work.unwrap_or(DEFAULT_WORK) / BOUND_SHARE);
    let trials = options.trials.map(|count| (count / BOUND_SHARE).max(count.min(BRIEF_TRIALS)));
    Bound::ALL.into_iter().filter(|_| pair.approximates()).find_map(|bound| {
        let worse = pair.at_bound(bound, !pair.approximates_constant());
        let detail = match testing::test(&worse, &Options { work, trials, ..*options }).finding? {
            Finding::Different(input) | Finding::Fault(input) => Replay::new(&worse).counterexample(&input)?.summary(),
            Finding::Inconclusive(reason) => reason,
        };
        Some(format!("the sides agree only if an approximate instruction is more accurate than AMD says; within its bound, {detail}"))
    })
}

/// Shrinks an input on which the sides differ, and confirms it without folding.
fn refute(pair: &Pair, input: &State) -> Report {
    let mut smallest = testing::shrink(pair, input.clone());
    // Without folding, a side may read registers that did not matter so far. They too have to be valid.
    let missing: Vec<_> = pair.preconditions.bits().iter().filter(|&(&reg, _)| !smallest.has(reg)).collect();
    missing.into_iter().for_each(|(&reg, known)| smallest.set(reg, known.impose(0)));
    let unfolded = Pair::new(pair.subjects, pair.contract, Folding::Off);
    // What it assumes, and which accesses are ordered, must not depend on folding.
    let unfolded = Pair { preconditions: pair.preconditions.clone(), memory: pair.memory.clone(), ..unfolded };
    let replay = Replay::new(&unfolded);
    // The values are those of the very state that is reported, which has only the bytes that were read.
    let Some(counterexample) = replay.counterexample(&smallest).and_then(|found| replay.counterexample(&found.state))
    else {
        return Report::new(
            Verdict::Unknown,
            "a difference did not replay without folding, which is a fault in waveproof",
        );
    };
    if let Some(read) = pair
        .subjects
        .iter()
        .find_map(|it| code_address::loose_reads(it.as_assembly()?).first().map(|&at| it.location(at)))
        && counterexample.state.memory.words().any(|(at, ..)| IMAGE.contains(&at.address))
    {
        return Report::new(
            Verdict::Unknown,
            format!("the sides differ, but {read} leads to data that the file does not have"),
        );
    }
    let mut report = Report::new(Verdict::Different, counterexample.summary());
    let vanishes = |bound| Replay::new(&unfolded.at_bound(bound, true)).counterexample(&smallest).is_none();
    if pair.approximates() && Bound::ALL.into_iter().any(vanishes) {
        report.notes.push(
            "this depends on the last bit of an approximate instruction, which hardware may round the other way".into(),
        );
    }
    Report { counterexample: Some(counterexample), ..report }
}

/// Why neither trials nor a proof would be enough.
fn beyond_reach(pair: &Pair) -> Option<String> {
    let unmodelled = (0..2).find_map(|side| Some(pair.describe(side, pair.programs[side].unmodelled()?)));
    let loose_read = || {
        let [before, after] = pair.subjects.map(|it| it.as_assembly().map_or(Vec::new(), code_address::loose_reads));
        let place = pair.subjects[1].location(*after.get(before.len())?);
        Some(format!(
            "{place}: this address is not made into a symbol's in full, and so the code may not work wherever it is loaded"
        ))
    };
    unmodelled.or_else(loose_read).or_else(|| Some(descriptor::findings(pair).first()?.to_string()))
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
        let elsewhere = decide(&Pair::new(subjects, &narrowed, options.folding), options);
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
    if found.state.exec() == 0 && contract.preconditions.assumptions().all(|it| it.text() != active.text()) {
        contract.assume(active);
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
