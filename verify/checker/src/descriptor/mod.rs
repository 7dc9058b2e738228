//! What AFTER owes to its descriptor and its metadata.
//!
//! Most of it shows in a run, since the lifter sets a kernel up from its descriptor and halts where code leaves what
//! that reserves. `environment` tells the lifter what only the other side knows, and [`obstacle`] finds the rest.

mod arguments;
mod declared;
mod dynamic_lds;
mod features;
mod fields;
mod frame;
mod hidden;
mod pixel_inputs;
mod privileges;
mod registers;
mod relocations;
mod symbols;
mod wave_offset;

pub use hidden::{aperture_arguments, hidden_arguments};
use waveproof_sim::asm::Descriptor;
use waveproof_sim::lift::DynamicLds;
use waveproof_sim::run;
use waveproof_sim::state::State;
use waveproof_sim::uop::{Ending, HaltKind, Op, Terminator};

use crate::altered::any_input;
use crate::contract::Contract;
use crate::environment::environment;
use crate::report::{Cause, Obligation, Observable, Reason};
use crate::subject::Before;
use crate::{Assembly, Counterexample, Difference, Options, Pair, Report, Subject, Verdict};

/// More instructions than a trial may execute.
const REPLAY_STEPS: u32 = 10_000_000;

/// The descriptor that a side's own file gives it.
fn own_descriptor(side: Assembly<'_>) -> Option<&Descriptor> {
    side.function.descriptor.as_ref().filter(|it| !it.is_borrowed && side.function.config.is_empty())
}

/// The surest of what stands in the way of a pass, though no run of one wave shows it.
pub fn obstacle(pair: &Pair) -> Option<Reason> {
    pair.obstacle.get_or_init(|| search(pair)).clone()
}

fn search(pair: &Pair) -> Option<Reason> {
    let (before, after) = (Before::of(pair.subjects[0])?, pair.subjects[1].as_assembly()?);
    let mut of_interface = arguments::compare(before, after);
    of_interface.extend(symbols::findings(pair, after));
    of_interface.extend(pixel_inputs::against_ir(before, after));
    of_interface.sort_by_key(|it| !matches!(it, Obligation::Interface { .. }));
    let first = |all: Vec<Obligation>| all.into_iter().next().map(|it| Cause::Obligation(it).into());
    first(of_interface).or_else(|| undefined_original(pair)).or_else(|| {
        let mut others = fields::compare(before, after).into_iter().collect::<Vec<_>>();
        others.extend(registers::shortfalls(pair));
        others.extend(registers::too_many_for_callers(pair, after));
        others.extend(features::findings(pair, after));
        others.extend(dynamic_lds::crowded_out(pair, before, after));
        others.extend(wave_offset::missing(pair, after));
        others.extend(relocations::refused(before, after));
        others.extend(hidden::findings(before, after));
        others.extend(privileges::findings(pair, after));
        first(others)
    })
}

/// Makes an `unknown` report `different` if AFTER has another interface, and completes a counterexample's launch. A pass
/// has to keep within its frame.
pub fn account_for(subjects: [&dyn Subject; 2], contract: &Contract, options: &Options, mut report: Report) -> Report {
    let (Some(before), Some(after)) = (Before::of(subjects[0]), subjects[1].as_assembly()) else { return report };
    if let Some(found) = &mut report.counterexample
        && environment(subjects, 1).dynamic_lds != DynamicLds::Any
        && faults_without_dynamic_lds(after, &found.state)
    {
        found.state.dynamic_lds = Some(0);
    }
    if report.passes()
        && let Some(obligation) = frame::overrun(subjects, contract, options)
    {
        return report.failing(obligation);
    }
    if report.verdict != Verdict::Unknown {
        return report;
    }
    let changes = arguments::compare(before, after).into_iter().filter_map(|finding| match finding {
        Obligation::Interface { what, values } => Some(Difference::new(Observable::Interface(what), values)),
        _ => None,
    });
    let differences: Vec<Difference> = changes.collect();
    match (!differences.is_empty()).then(|| any_input(subjects, contract, options)).flatten() {
        Some(state) => {
            let found = Counterexample { state, differences };
            Report { verdict: Verdict::Different, reason: found.summary(), counterexample: Some(found), ..report }
        }
        None => report,
    }
}

/// Unless a state says otherwise, a run has as much LDS as it uses.
fn faults_without_dynamic_lds(code: Assembly, state: &State) -> bool {
    let stop = |dynamic_lds| {
        let mut state = state.clone();
        state.dynamic_lds = dynamic_lds;
        let options = run::Options { step_limit: REPLAY_STEPS, ..run::Options::default() };
        run::run(code.module, code.function, &state, options).err()
    };
    code.function.resources.lds_bytes.is_some() && stop(Some(0)) != stop(None)
}

/// An instruction of BEFORE has no defined result whatever the input, so a pass would say nothing of its paths.
fn undefined_original(pair: &Pair) -> Option<Reason> {
    pair.subjects[0].as_assembly()?;
    let program = &pair.programs[0];
    // A dead end is where the compiler knew that no valid input gets to.
    let blocks = program.blocks.iter().filter(|block| block.terminator != Terminator::Exit(Ending::Unreachable));
    let mut certain = blocks.flat_map(|block| {
        block.graph.nodes().filter_map(|(_, node)| match node.op {
            Op::Halt(index) if block.graph.constant(node.args()[0]) == Some(1) => Some(&program.halts[index as usize]),
            _ => None,
        })
    });
    let halt = certain.find(|halt| halt.kind == HaltKind::Undefined)?;
    Some(Cause::UndefinedOriginal(pair.describe(0, halt)).into())
}
