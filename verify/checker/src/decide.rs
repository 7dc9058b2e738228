//! Tests and proofs in turn, until a pair has earned a verdict.

use waveproof_sim::asm::IMAGE;
use waveproof_sim::state::State;
use waveproof_sim::uop::Folding;

use crate::approximation::{fails_at_bound, uncertain_difference};
use crate::proof::{self, Proof};
use crate::report::{Cause, Note, Reason, Unproved};
use crate::testing::{self, BRIEF_TRIALS, Finding, Replay, TrialStats};
use crate::{Options, Pair, Report, Verdict, code_address, coverage, descriptor};

/// What the solver gets to find an input, where no trial was valid.
const INPUT_SEARCH: proof::Settings = proof::Settings::within(10_000_000);

/// So many more differences are looked at, where the first rests on the last bits of an approximation.
const MORE_DIFFERENCES: u64 = 48;

pub fn decide(pair: &Pair, options: &Options) -> Report {
    let report = test_and_prove(pair, options);
    if !report.reason.rests_on_last_bits() {
        return report;
    }
    let certain = |n: u64| {
        let more = Options { seed: options.seed.wrapping_add(n << 32), trials: Some(BRIEF_TRIALS), ..options.clone() };
        Some(conclude(pair, &testing::test(pair, &more).finding?)).filter(|it| it.verdict == Verdict::Different)
    };
    let found = (1..=MORE_DIFFERENCES).take_while(|_| !options.monitor.is_cancelled()).find_map(certain);
    found.map_or(report.clone(), |found| Report { trials: report.trials, ..found })
}

/// A few trials, then a proof, and failing that all the trials that it takes to earn a pass.
fn test_and_prove(pair: &Pair, options: &Options) -> Report {
    if options.proof.is_none() {
        return judge(pair, testing::test(pair, options), options);
    }
    let brief = testing::test(pair, &Options { trials: options.trials.or(Some(BRIEF_TRIALS)), ..options.clone() });
    if brief.is_refuted() {
        return judge(pair, brief, options);
    }
    // Where the number of trials is given, the brief ones were all of them.
    let test_fully = || {
        let stats = if options.trials.is_some() { brief.clone() } else { testing::test(pair, options) };
        judge(pair, stats, options)
    };
    if brief.finding.is_some() || beyond_reach(pair).is_some() {
        return test_fully();
    }
    // A proof is vacuous unless some input is valid. If the solver finds none, the full trials have to.
    if brief.valid == 0 && (options.trials == Some(0) || proof::valid_input(pair, &INPUT_SEARCH).is_none()) {
        let tested = test_fully();
        if tested.verdict != Verdict::Tested {
            return tested;
        }
        return prove(pair, options, tested.trials).unwrap_or_else(|why| unproved(tested, why));
    }
    match prove(pair, options, brief.valid.max(1)) {
        Ok(report) if report.verdict == Verdict::Proved && brief.rereads => unproved(test_fully(), Unproved::Rereads),
        Ok(report) => report,
        Err(why) => unproved(test_fully(), why),
    }
}

/// `trials` were valid so far.
fn prove(pair: &Pair, options: &Options, trials: u64) -> Result<Report, Unproved> {
    let report = match proof::prove(pair, options) {
        Proof::Proved => Report::new(Verdict::Proved, Cause::Equal),
        Proof::Refuted(state) => refute(pair, &state),
        Proof::Doubtful(reason) => Report::unknown(reason),
        Proof::Open(why) => return Err(why),
    };
    Ok(Report { trials, ..report })
}

fn unproved(report: Report, why: Unproved) -> Report {
    match report.verdict {
        Verdict::Tested => Report { reason: Cause::Unproved(report.reason, why).into(), ..report },
        _ => report,
    }
}

/// Adds the trials that a pass still needs, and says what all of them come to.
fn judge(pair: &Pair, mut stats: TrialStats, options: &Options) -> Report {
    let obstacle = beyond_reach(pair);
    let is_open = |stats: &TrialStats| {
        stats.finding.is_none() && obstacle.is_none() && options.trials != Some(0) && !options.monitor.is_cancelled()
    };
    if is_open(&stats) && stats.valid == 0 {
        let found = proof::valid_input(pair, &INPUT_SEARCH);
        testing::test_around(pair, found.as_slice(), options).into_iter().for_each(|more| stats.absorb(more));
    }
    let coverage = (is_open(&stats) && stats.valid > 0).then(|| {
        let late = testing::test_late_rounds(pair, options, &mut stats);
        let coverage = coverage::complete(pair, &mut stats, options);
        stats.finding = stats.finding.take().or(late);
        coverage
    });
    let (coverage, mut left_out) = (coverage.unwrap_or_default(), stats.left_out().into_iter());
    let report = if let Some(finding) = &stats.finding {
        conclude(pair, finding)
    } else if let Some(reason) = obstacle {
        Report::unknown(reason)
    } else if stats.endless[0] && pair.memory.drops_polling(&pair.programs) {
        Report::unknown(Cause::LostPolling)
    } else if stats.valid == 0 {
        Report::unknown(Cause::NoValidTrial(left_out.next().unwrap_or(Cause::NoneAskedFor.into())))
    } else {
        let passed = || Report::new(Verdict::Tested, Cause::NoDifference(stats.valid));
        let report = coverage.obstacle.or_else(|| fails_at_bound(pair, options)).map_or_else(passed, Report::unknown);
        Report { notes: left_out.map(Note::Also).chain(coverage.notes).collect(), ..report }
    };
    Report { trials: stats.valid.max(stats.finding.is_some().into()), only_after_ends: stats.only_after_ends, ..report }
}

pub fn conclude(pair: &Pair, finding: &Finding) -> Report {
    match finding {
        Finding::Different(input) | Finding::Fault(input) => refute(pair, input),
        Finding::Inconclusive(reason) => Report::unknown(reason.clone()),
    }
}

/// Shrinks an input on which the sides differ, unless that leaves only a difference that hardware may not show.
fn refute(pair: &Pair, input: &State) -> Report {
    if let Some(found) = uncertain_difference(pair, input) {
        return Report::unknown(Cause::RestsOnLastBits(found));
    }
    let smallest = testing::shrink(pair, input.clone());
    confirm(pair, if uncertain_difference(pair, &smallest).is_some() { input.clone() } else { smallest })
}

/// Replays a difference without folding.
fn confirm(pair: &Pair, mut smallest: State) -> Report {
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
        return Report::unknown(Cause::DidNotReplay);
    };
    if let Some(read) = pair
        .subjects
        .iter()
        .find_map(|it| code_address::loose_reads(it.as_assembly()?).first().map(|&at| it.location(at)))
        && counterexample.state.memory.words().any(|(at, ..)| IMAGE.contains(&at.address))
    {
        return Report::unknown(Cause::MissingData(read));
    }
    let report = Report::new(Verdict::Different, counterexample.summary());
    Report { counterexample: Some(counterexample), ..report }
}

/// Why neither trials nor a proof would be enough.
fn beyond_reach(pair: &Pair) -> Option<Reason> {
    let unmodelled = (0..2).find_map(|side| Some(pair.describe(side, pair.programs[side].unmodelled()?)));
    let loose_read = || {
        let [before, after] = pair.subjects.map(|it| it.as_assembly().map_or(Vec::new(), code_address::loose_reads));
        let place = pair.subjects[1].location(*after.get(before.len())?);
        Some(Cause::LooseAddress.at(place))
    };
    unmodelled.or_else(loose_read).or_else(|| descriptor::obstacle(pair))
}
