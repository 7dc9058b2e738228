//! Waits and wait states that a rewrite lost. No run shows them, since the simulator finishes each instruction at once.

use std::sync::Arc;

use waveproof_ir::Scope;
use waveproof_sim::hazard::{self, Baseline, Cause, Comparison, Hazard, Use, Watches, Witness};
use waveproof_sim::reg::Reg;
use waveproof_sim::state::State;
use waveproof_sim::target::Feature;
use waveproof_sim::uop::{Ending, Program, RegSet, Terminator};

use crate::altered::Alteration::{Edit, Watch};
use crate::altered::{Altered, any_input, separating_input};
use crate::contract::{Contract, Kind, Results};
use crate::decide::decide;
use crate::memory_model::Rules;
use crate::report::{self, Note, Observable, Reason, Seen};
use crate::{Assembly, Counterexample, Difference, Options, Pair, Report, Subject, Verdict, order};

/// Makes a report `different` if AFTER has a fault of its own. A difference in values stays the reason.
pub fn account_for(subjects: [&dyn Subject; 2], contract: &Contract, options: &Options, mut report: Report) -> Report {
    let Some(after) = subjects[1].as_assembly() else { return report };
    let is_shader = contract.kind == Kind::Shader;
    let is_observed = |reg: Reg| contract.observations(&RegSet::from([reg])).iter().any(|it| !it.doubtful || is_shader);
    let Comparison { added, shared, on_some_paths } = match subjects[0].as_assembly() {
        Some(before) => hazard::compare((before.module, before.function), (after.module, after.function), &is_observed),
        None => {
            let mut added = hazard::faults(after.module, after.function);
            if is_shader {
                added.extend(hazard::unfinished_results(after.module, after.function, &is_observed));
            }
            Comparison { added, ..Comparison::default() }
        }
    };
    if let Some(fault) = shared.first() {
        report.notes.push(Note::BothLackWaits(Reason::of_hazard(after, fault)));
    }
    let (doubtful, added): (Vec<Hazard>, Vec<Hazard>) = added.into_iter().partition(|it| may_be_needless(after, it));
    let Some(fault) = added.first() else {
        let report =
            order::account_for(subjects, contract, options, watch(subjects, contract, options, &on_some_paths, report));
        let Some(fault) = doubtful.first().filter(|_| report.passes()) else { return report };
        let reason = report::Cause::MayNeedWait(Reason::of_hazard(after, fault)).into();
        return Report { verdict: Verdict::Unknown, reason, lacks_order: true, ..report };
    };
    let reason = Reason::of_hazard(after, fault);
    if report.verdict == Verdict::Different {
        report.notes.push(Note::AlsoLacksWait(reason));
        return report;
    }
    let others = added.chunk_by(|a, b| a.consumer == b.consumer).count() - 1;
    report.notes.extend((others > 0).then_some(Note::MoreWaitsLost(others)));
    let state = input_reaching(subjects, contract, options, fault).or_else(|| {
        report.notes.push(Note::MerelyValid);
        any_input(subjects, contract, options)
    });
    match state {
        Some(mut state) => {
            // `run` finds the others by itself.
            state.unordered = fault
                .is_relative()
                .then(|| Witness::new(after.module, after.function, fault.instruction(), reason.to_string()));
            let counterexample = Some(Counterexample { state, differences: vec![difference(fault)] });
            Report { verdict: Verdict::Different, reason, counterexample, ..report }
        }
        None => Report { verdict: Verdict::Unknown, reason: report::Cause::NoValidInput(reason).into(), ..report },
    }
}

/// Whether the wait that it lacks is one that only a fence or a volatile access would need.
fn may_be_needless(code: Assembly, fault: &Hazard) -> bool {
    // Earlier targets need every access to be done at a barrier, whatever the fences.
    let backs_off = code.module.target.has(Feature::BackOffBarrier);
    matches!(fault.cause, Cause::InFlight(_, Use::Overtake))
        || backs_off && fault.is_global_at_barrier(code.module) && !Rules::of(code, None).row(Scope::Workgroup).waits
}

/// Checks a pair that has passed again, with each side stopped by the faults that depend on its input. So an input on
/// which BEFORE has one is left out, and one on which only AFTER has is a difference.
fn watch(
    subjects: [&dyn Subject; 2],
    contract: &Contract,
    options: &Options,
    faults: &[Vec<Hazard>; 2],
    mut report: Report,
) -> Report {
    if !matches!(report.verdict, Verdict::Proved | Verdict::Tested) {
        return report;
    }
    let baseline = if subjects[0].as_assembly().is_some() { Baseline::Assembly } else { Baseline::Ir };
    let watches = |side: usize| {
        let code = subjects[side].as_assembly()?;
        Some(Watches::new(code.module, code.function, baseline, &faults[side]))
            .filter(|it| !it.is_empty())
            .map(Arc::new)
    };
    let Some(own) = watches(1) else { return report };
    let (before, after) = (Altered(subjects[0], Watch(watches(0))), Altered(subjects[1], Watch(Some(own.clone()))));
    let contract = Contract { results: Results::Listed(Vec::new()), ..contract.clone() };
    let proof = options.proof.filter(|_| report.verdict == Verdict::Proved);
    let pair = Pair::new([&before, &after], &contract, options.folding);
    let mut second = decide(&pair, &Options { proof, ..options.clone() });
    match second.verdict {
        Verdict::Different => {
            if let Some(found) = &mut second.counterexample
                && let Seen::Undefined(stop) = &found.differences[0].values[1]
                && let report::Cause::Undefined(problem) = &*stop.cause
                && own.stops().any(|(_, own)| own == problem)
            {
                let cause = report::Cause::MissingWait { hazard: None, problem: problem.clone() };
                second.reason = Reason { place: stop.place.clone(), cause: cause.into() };
                found.differences = vec![Difference::new(Observable::Order, ["settled", "in flight"])];
            }
            return Report { notes: report.notes, smt_lib: report.smt_lib, ..second };
        }
        Verdict::Tested if report.verdict == Verdict::Proved => {
            report.reason = report::Cause::WaitsUnproved.into();
            (report.verdict, report.trials) = (Verdict::Tested, second.trials);
        }
        _ => {}
    }
    report
}

fn difference(fault: &Hazard) -> Difference {
    let after = if matches!(fault.cause, Cause::InFlight(..)) { "in flight" } else { "unsafe" };
    Difference::new(Observable::Completion(fault.reg), ["settled", after])
}

/// Tests BEFORE against an AFTER that stops dead at the fault: they differ on just the inputs that get there.
fn input_reaching(
    subjects: [&dyn Subject; 2],
    contract: &Contract,
    options: &Options,
    fault: &Hazard,
) -> Option<State> {
    let place = if matches!(fault.cause, Cause::InFlight(_, Use::End)) { fault.producer? } else { fault.consumer };
    let stop_there = |mut program: Program| {
        let blocks = program.blocks.iter_mut().filter(|block| block.instructions.contains(&place));
        blocks.for_each(|block| block.terminator = Terminator::Exit(Ending::Unreachable));
        program
    };
    let pair = [subjects[0], &Altered(subjects[1], Edit(&stop_there))];
    let with_lanes = if contract.descriptor.is_none() { contract.clone().with_active_lane() } else { contract.clone() };
    separating_input(pair, &with_lanes, options).or_else(|| separating_input(pair, contract, options))
}

#[cfg(test)]
mod tests {
    use waveproof_sim::asm::{self, TargetRequest};
    use waveproof_sim::diagnostic::Source;

    use super::*;

    #[test]
    fn only_assembly_can_excuse_a_fault() {
        let source = Source::new("load.s", "ds_read_b32 v1, v0\nv_not_b32 v0, v1");
        let module = asm::parse(&source, &TargetRequest { mcpu: Some("gfx900".into()), wave: None }).unwrap();
        let code = Assembly { module: &module, function: &module.functions[0] };
        let verdict = |before: &dyn Subject| {
            let passed = Report::new(Verdict::Tested, report::Cause::Equal);
            account_for([before, &code], &Contract::snippet(module.target), &Options::default(), passed).verdict
        };
        assert_eq!(verdict(&code), Verdict::Tested);
        assert_eq!(verdict(&Altered(&code, Edit(&|program| program))), Verdict::Different);
    }
}
