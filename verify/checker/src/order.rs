//! The part of a check that is about other waves: AFTER must order memory no less than BEFORE.

use std::sync::Arc;

use waveproof_sim::hazard::Witness;

use crate::contract::{Contract, Results};
use crate::memory_model::Demands;
use crate::report::{Cause, Reason};
use crate::testing::{self, DEFAULT_WORK, Finding, Replay, TrialStats};
use crate::{Options, Pair, Report, Subject, Verdict, coverage, proof};

/// Order hardly depends on values, so that few trials do. The solver leads more to the code that they miss.
pub const TRIALS: u64 = 256;

/// Runs the pair again with the waits and cache instructions of each run in view.
pub fn account_for(subjects: [&dyn Subject; 2], contract: &Contract, options: &Options, report: Report) -> Report {
    let Some(code) = subjects[1].as_assembly().filter(|_| report.verdict != Verdict::Different) else { return report };
    let contract = Contract { results: Results::Listed(Vec::new()), ..contract.clone() };
    let mut pair = Pair::new(subjects, &contract, options.folding);
    let demands = Demands::of(pair.sides());
    demands.iter().for_each(|demands| demands.prepare(&mut pair.programs));
    let (has_demands, is_modelled) = (demands.is_some(), pair.programs.iter().all(|it| it.unmodelled().is_none()));
    if !is_modelled || !has_demands && !pair.memory.may_overwrite_public(&pair.programs) {
        return report;
    }
    let model = Arc::get_mut(&mut pair.memory).expect("the pair is new");
    (model.checks_order, model.demands) = (true, demands);

    let mut stats = testing::test(&pair, &Options { trials: Some(TRIALS), ..options.clone() });
    let is_pass = report.passes();
    let is_open = has_demands && is_pass && stats.finding.is_none();
    let gap = is_open.then(|| explore(&pair, &mut stats, options)).flatten();
    match stats.finding {
        Some(Finding::Fault(input)) => {
            let (replay, input) = (Replay::new(&pair), testing::shrink(&pair, input));
            let Some((mut found, lapse)) = replay.counterexample(&input).zip(replay.lapse(&input)) else {
                return report;
            };
            let reason = lapse.describe(subjects);
            found.state.unordered =
                Some(Witness::new(code.module, code.function, lapse.instruction, reason.to_string()));
            Report { verdict: Verdict::Different, reason, counterexample: Some(found), lacks_order: true, ..report }
        }
        Some(Finding::Inconclusive(reason)) if is_pass => {
            Report { verdict: Verdict::Unknown, reason, lacks_order: true, ..report }
        }
        None if let Some(gap) = gap => {
            Report { verdict: Verdict::Unknown, reason: Reason { cause: Cause::OrderUnseen.into(), ..gap }, ..report }
        }
        _ => report,
    }
}

/// Adds trials for the blocks that none has run, alone and in pairs. Returns what says that a block is left.
fn explore(pair: &Pair, stats: &mut TrialStats, options: &Options) -> Option<Reason> {
    let mut gap = coverage::complete(pair, stats, options).obstacle;
    if gap.is_some() && stats.finding.is_none() {
        // As many as the values got.
        stats.absorb(testing::test(pair, options));
        gap = coverage::complete(pair, stats, options).obstacle;
    }
    let demands = pair.memory.demands.as_ref().filter(|_| stats.finding.is_none())?;
    let work = options.work.unwrap_or(DEFAULT_WORK).max(DEFAULT_WORK / 4);
    let inputs = proof::paths::through(pair, &demands.unseen_pairs(&pair.programs[1]), work);
    if !inputs.is_empty() {
        testing::test_around(pair, &inputs, options).into_iter().for_each(|more| stats.absorb(more));
    }
    gap
}
