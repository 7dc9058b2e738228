//! What a caller may ask of the lifter.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;

use waveproof_reg::Reg;
use waveproof_uop::{Folding, RegSet};

use super::{Environment, Scope};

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
    /// Rules out the inputs on which a matrix instruction reads an inactive lane, whose registers no compiler defines.
    pub has_whole_waves: bool,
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
