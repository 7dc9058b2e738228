//! From instructions to micro-ops.
//!
//! [`crate::isa`] says what each instruction computes. Everything that many instructions share happens here, once:
//! constants, half selection and input modifiers in `source`; clamp, 16-bit placement and exec in `result`; lane
//! patterns in `dpp`; branches and calls in `flow`. An operand or modifier that nothing asked for makes the
//! instruction unmodelled, so none can be ignored by accident.

mod bounds;
mod context;
mod dispatch;
mod dpp;
mod driver;
mod flow;
mod indexing;
mod probe;
mod registers;
mod result;
mod single;
mod source;
mod ty;

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;

pub use bounds::{DynamicLds, Environment};
pub use context::Scope;
pub(crate) use context::{Flow, Inst};
pub use dispatch::{
    allows_partial_groups, default_mode, kernarg_size, max_group_size, max_groups, preloaded_entry, preloads_arguments,
};
pub use driver::{Driver, is_canonical, kernarg_from};
pub use indexing::GPR_INDEX_ENABLE;
pub use probe::Probe;
pub use single::{Control, Single, single};
pub(crate) use source::Source;
pub use ty::{Kind, Ty};
use waveproof_asm::{Function, Module};
use waveproof_reg::Reg;
use waveproof_uop::{Folding, Program, RegSet};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub folding: Folding,
    /// Registers whose first value is known. Whoever runs the program must give them these values.
    pub fixed: Vec<(Reg, u32)>,
    /// Gives each instruction its own block, so that every register write can be watched.
    pub block_per_instruction: bool,
    /// Registers that may be changed from outside between blocks, and so are never taken for constants there.
    pub volatile: RegSet,
    /// Rules out the inputs on which a scalar load's base is not aligned, as a compiler may take for granted.
    pub aligned_scalar_bases: bool,
    /// What to do after the instruction at each index, in place of inline assembly that is only a comment.
    pub asm_stubs: BTreeMap<usize, AsmStub>,
    /// For code whose register indices may be anything: a read past the file gives an input, and does not halt.
    pub reads_any_index: bool,
    /// An indexed write is dropped unless its index is below this.
    pub indexed_registers: Option<u32>,
    pub instrumentation: Option<Arc<dyn Instrumentation>>,
    pub environment: Environment,
}

/// Micro-ops of the caller's own, which are lifted with the code.
pub trait Instrumentation: Debug + Send + Sync {
    /// Comes before the first instruction.
    fn start(&self, scope: Scope);

    /// Follows an instruction, whose micro-ops start at the node `first`.
    fn follow(&self, scope: Scope, instruction: usize, first: usize);
}

#[derive(Clone, Debug)]
pub enum AsmStub {
    /// Moves the second of each pair to the first.
    Define(Vec<(Reg, Reg)>),
    /// Emits an [`Event::Use`](waveproof_uop::Event::Use) for each.
    Use(Vec<Reg>),
}

/// Lifts a function, with the functions that it calls inlined. A kernel with a descriptor starts by setting up its
/// registers from [`Reg::Dispatch`].
///
/// It cannot fail: what is not modelled becomes a [`Halt`](waveproof_uop::Halt).
pub fn lift(module: &Module, function: &Function, options: &Options) -> Program {
    flow::lift(module, function, options)
}

/// The registers that an instruction reads and writes, named or implied.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// A destination is not here merely because inactive lanes keep their values.
    pub reads: RegSet,
    pub writes: RegSet,
}

/// An instruction's [`Usage`] under the default MODE, or why it is not modelled.
pub fn usage(module: &Module, instruction: usize) -> Result<Usage, String> {
    single(module, instruction).map(|single| single.usage)
}
