//! From instructions to micro-ops.
//!
//! [`crate::isa`] says what each instruction computes. `instruction` applies that to one, `flow` follows branches and
//! calls, and `dispatch` sets up a kernel's registers.

mod dispatch;
mod flow;
mod instruction;
mod single;

pub use dispatch::{
    allows_partial_groups, default_mode, kernarg_size, max_group_size, max_groups, preloaded_entry, preloads_arguments,
};
pub use single::{Control, Single, single};
use waveproof_asm::{Function, Module};
use waveproof_uop::Program;

pub use crate::context::{
    AsmStub, Driver, DynamicLds, Environment, GPR_INDEX_ENABLE, Instrumentation, Kind, Options, Probe, Scope, Ty,
    Usage, format_of, is_canonical, kernarg_from,
};

/// Lifts a function, with the functions that it calls inlined. A kernel with a descriptor starts by setting up its
/// registers from [`Reg::Dispatch`](waveproof_reg::Reg::Dispatch).
///
/// It cannot fail: what is not modelled becomes a [`Halt`](waveproof_uop::Halt).
pub fn lift(module: &Module, function: &Function, options: &Options) -> Program {
    flow::lift(module, function, options)
}

/// An instruction's [`Usage`] under the default MODE, or why it is not modelled.
pub fn usage(module: &Module, instruction: usize) -> Result<Usage, String> {
    single(module, instruction).map(|single| single.usage)
}
