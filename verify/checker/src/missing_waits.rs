//! Waits and wait states that a rewrite lost. No run shows them, since the simulator finishes each instruction at once.

use std::sync::Arc;

use waveproof_ir::Scope;
use waveproof_ir::lift::LiftConfig;
use waveproof_sim::asm::Segment;
use waveproof_sim::hazard::{self, Baseline, Cause, Comparison, Hazard, Use, Watches, Witness};
use waveproof_sim::lift;
use waveproof_sim::reg::Reg;
use waveproof_sim::state::State;
use waveproof_sim::target::{Feature, Generation};
use waveproof_sim::uop::{Builder, Ending, Program, RegSet, Terminator};

use self::Alteration::{Edit, Watch};
use crate::contract::{Contract, Kind, Results};
use crate::memory_model::Rules;
use crate::testing::{self, Finding, Replay};
use crate::{Assembly, Counterexample, Difference, Options, Pair, Report, Subject, Verdict, order};

/// How many inputs are tried in search of one that reaches a fault.
const TRIALS: u64 = 4096;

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
        report.notes.push(format!("both sides lack waits, such as {}", fault.describe(after.module)));
    }
    let (doubtful, added): (Vec<Hazard>, Vec<Hazard>) = added.into_iter().partition(|it| may_be_needless(after, it));
    let Some(fault) = added.first() else {
        let report =
            order::account_for(subjects, contract, options, watch(subjects, contract, options, &on_some_paths, report));
        let Some(fault) = doubtful.first().filter(|_| report.verdict < Verdict::Unknown) else { return report };
        let reason = format!("{}; {}", fault.describe(after.module), order::ONLY_IR_TELLS);
        return Report { verdict: Verdict::Unknown, reason, lacks_order: true, ..report };
    };
    let reason = fault.describe(after.module);
    if report.verdict == Verdict::Different {
        report.notes.push(format!("AFTER also lacks a wait: {reason}"));
        return report;
    }
    let others = added.chunk_by(|a, b| a.consumer == b.consumer).count() - 1;
    report.notes.extend((others > 0).then(|| format!("AFTER lacks a wait at {others} more places")));
    let state = input_reaching(subjects, contract, options, fault).or_else(|| {
        report.notes.push("no trial reached the fault, so the input is merely a valid one".to_owned());
        any_input(subjects, contract, options)
    });
    match state {
        Some(mut state) => {
            // `run` finds the others by itself.
            let place = fault.consumer - usize::from(matches!(fault.cause, Cause::InFlight(_, Use::End)));
            state.unordered =
                fault.is_relative().then(|| Witness::new(after.module, after.function, place, reason.clone()));
            let counterexample = Some(Counterexample { state, differences: vec![difference(fault)] });
            Report { verdict: Verdict::Different, reason, counterexample, ..report }
        }
        None => {
            Report { verdict: Verdict::Unknown, reason: format!("no valid input was found, but {reason}"), ..report }
        }
    }
}

/// Whether the wait that it lacks is one that only a fence or a volatile access would need.
fn may_be_needless(code: Assembly, fault: &Hazard) -> bool {
    // Earlier targets need every access to be done at a barrier, whatever the fences.
    let backs_off = code.module.target.has(Feature::Cdna2) || code.module.target.generation() >= Generation::Gfx10;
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
    let mut second = crate::check::decide(&pair, &Options { proof, ..*options });
    match second.verdict {
        Verdict::Different => {
            let stops = own.stops();
            let mut faults = stops.map(|(instruction, reason)| format!("{}: {reason}", after.location(instruction)));
            if let Some((fault, found)) =
                faults.find(|it| second.reason.contains(it)).zip(second.counterexample.as_mut())
            {
                second.reason = fault;
                found.differences =
                    vec![Difference::new("an earlier access", ["settled", "in flight"].map(String::from))];
            }
            return Report { notes: report.notes, smt_lib: report.smt_lib, ..second };
        }
        Verdict::Tested if report.verdict == Verdict::Proved => {
            report.reason = "equal for every input, but not proved to wait wherever its addresses need it".into();
            (report.verdict, report.trials) = (Verdict::Tested, second.trials);
        }
        _ => {}
    }
    report
}

fn difference(fault: &Hazard) -> Difference {
    let after = if matches!(fault.cause, Cause::InFlight(..)) { "in flight" } else { "unsafe" };
    let what = fault.reg.map_or("an earlier operation".to_owned(), |reg| reg.to_string());
    Difference::new(what, ["settled", after].map(String::from))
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

/// Two programs that do nothing but end differently differ on every valid input.
pub(crate) fn any_input(subjects: [&dyn Subject; 2], contract: &Contract, options: &Options) -> Option<State> {
    let ending_by = |ending| {
        move |program: Program| {
            let mut empty = Program::straight(program.wave, Builder::new(options.folding).take(), Vec::new());
            empty.blocks[0].terminator = Terminator::Exit(ending);
            empty
        }
    };
    let (ends, stops) = (ending_by(Ending::RanOffEnd), ending_by(Ending::Unreachable));
    separating_input([&Altered(subjects[0], Edit(&ends)), &Altered(subjects[1], Edit(&stops))], contract, options)
}

fn separating_input(subjects: [&dyn Subject; 2], contract: &Contract, options: &Options) -> Option<State> {
    let pair = Pair::new(subjects, contract, options.folding);
    let Finding::Different(input) = testing::test(&pair, &Options { trials: Some(TRIALS), ..*options }).finding? else {
        return None;
    };
    Some(Replay::new(&pair).counterexample(&testing::shrink(&pair, input))?.state)
}

/// A subject that is lifted in another way.
struct Altered<'a>(&'a dyn Subject, Alteration<'a>);

enum Alteration<'a> {
    /// What results no longer stands for the subject's code.
    Edit(&'a (dyn Fn(Program) -> Program + Sync)),
    Watch(Option<Arc<Watches>>),
}

impl Subject for Altered<'_> {
    fn lift(&self, options: &lift::Options) -> Program {
        match &self.1 {
            Edit(edit) => edit(self.0.lift(options)),
            Watch(watches) => {
                self.0.lift(&lift::Options { instrumentation: watches.clone().map(|it| it as _), ..options.clone() })
            }
        }
    }

    fn mode(&self) -> u32 {
        self.0.mode()
    }

    fn image(&self) -> Arc<[Segment]> {
        self.0.image()
    }

    fn location(&self, instruction: usize) -> String {
        self.0.location(instruction)
    }

    fn as_assembly(&self) -> Option<Assembly<'_>> {
        self.0.as_assembly().filter(|_| matches!(self.1, Watch(_)))
    }

    fn as_ir(&self) -> Option<&LiftConfig<'_>> {
        self.0.as_ir().filter(|_| matches!(self.1, Watch(_)))
    }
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
            let passed = Report::new(Verdict::Tested, "");
            account_for([before, &code], &Contract::snippet(module.target), &Options::default(), passed).verdict
        };
        assert_eq!(verdict(&code), Verdict::Tested);
        assert_eq!(verdict(&Altered(&code, Edit(&|program| program))), Verdict::Different);
    }
}
