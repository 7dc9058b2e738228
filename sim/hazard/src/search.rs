//! The questions that can be asked of one function, or of one instruction.

use waveproof_asm::opcode::{Access, Unit};
use waveproof_asm::target::Target;
use waveproof_asm::{Function, Instruction, Module};
use waveproof_reg::Reg;
use waveproof_uop::{Action, AtomicOp};

use super::graph::{Graph, with_callees};
use super::{Cause, Hazard, Use, clauses, flight, forbidden, forwarding, spacing};

/// The faults of a function and of those in its file that it calls, in the order of their consumers.
///
/// To repair code, insert the first fault's cure and ask again. To keep a rewrite valid, use [`compare`](super::compare()).
pub fn faults(module: &Module, function: &Function) -> Vec<Hazard> {
    let mut faults = findings(module, &with_callees(module, function));
    faults.retain(|fault| !fault.is_relative());
    faults
}

/// The loads into `is_result` registers that are still in flight where a shader runs on into its epilog.
pub fn unfinished_results(module: &Module, function: &Function, is_result: &dyn Fn(Reg) -> bool) -> Vec<Hazard> {
    let mut faults = flight::faults(&Graph::new(module, function));
    faults.retain(|it| {
        matches!(it.cause, Cause::InFlight(_, Use::End)) && !it.is_doubtful && it.reg.is_some_and(is_result)
    });
    faults
}

/// Why a target cannot be trusted with an instruction in code that names no other registers, if it cannot.
pub fn forbids(instruction: &Instruction, target: Target) -> Option<&'static str> {
    let module = Module::of_instructions(target, vec![instruction.clone()]);
    let faults = forbidden::faults(&Graph::new(&module, &module.functions[0]));
    faults.first().and_then(|fault| if let Cause::Forbidden(name) = fault.cause { Some(name) } else { None })
}

/// What an instruction does in vector memory, even if it is not modelled. Every atomic counts as an exchange.
pub fn action(module: &Module, instruction: usize) -> Option<Action> {
    let instruction = Some(&module.instructions[instruction]).filter(|it| it.opcode.unit == Unit::Vmem)?;
    Some(match instruction.opcode.access.filter(|_| !instruction.loads_to_lds()) {
        Some(Access::Atomic) => Action::Atomic(AtomicOp::Swap),
        Some(Access::Store) => Action::Store,
        _ => Action::Load,
    })
}

/// Relative faults too.
pub(super) fn findings(module: &Module, functions: &[&Function]) -> Vec<Hazard> {
    let mut found = Vec::new();
    for function in functions {
        let graph = Graph::new(module, function);
        let analyses = [flight::faults, spacing::faults, clauses::faults, forwarding::faults, forbidden::faults];
        found.extend(analyses.into_iter().flat_map(|analysis| analysis(&graph)));
    }
    found.sort_by_key(|fault| fault.consumer);
    found
}
