//! The part of a check that is about other waves: AFTER must order memory no less than BEFORE.

use std::sync::Arc;

use waveproof_sim::hazard::Witness;

use crate::contract::{Contract, Results};
use crate::memory_model::Demands;
use crate::report::Cause;
use crate::testing::{self, Finding, Replay};
use crate::{Options, Pair, Report, Subject, Verdict, coverage};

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

    let options = Options { trials: Some(TRIALS), ..options.clone() };
    let mut stats = testing::test(&pair, &options);
    let is_pass = report.passes();
    let is_open = has_demands && is_pass && stats.finding.is_none();
    let gap = is_open.then(|| coverage::complete(&pair, &mut stats, &options).obstacle).flatten();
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
        None if gap.is_some() && report.verdict == Verdict::Proved => {
            let reason = Cause::OrderUnseen.into();
            Report { verdict: Verdict::Tested, reason, trials: report.trials.max(stats.valid), ..report }
        }
        _ => report,
    }
}
