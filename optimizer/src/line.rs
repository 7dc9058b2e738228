//! An instruction of the function that is being optimized.

use waveproof_sim::asm::Instruction;

use crate::analysis::{Effect, Known, Purity};

/// An instruction's place in the output.
#[derive(Clone, Debug)]
pub(crate) struct Placed {
    pub instruction: Instruction,
    /// The instruction of the module whose place in the text it takes or shares.
    pub home: usize,
    /// Whether it is that instruction.
    pub is_original: bool,
    /// Whether it must directly follow the one before, as in a clause or after `s_getpc_b64`.
    pub is_glued: bool,
}

impl Placed {
    pub fn new(instruction: Instruction, home: usize) -> Placed {
        Placed { instruction, home, is_original: false, is_glued: false }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub placed: Placed,
    pub effect: Effect,
    /// Of the registers that it reads. No rewrite changes a value that is read, so this stays true.
    pub known: Known,
    /// Code that was dead to begin with is kept: its author may know of a reader that the contract does not.
    pub was_dead: bool,
    /// Whether [hardware](crate::hardware) needs it for more than its values.
    pub is_pinned: bool,
}

impl Line {
    pub fn new(placed: Placed, effect: Effect) -> Line {
        Line { placed, effect, known: Known::default(), was_dead: false, is_pinned: false }
    }

    pub fn instruction(&self) -> &Instruction {
        &self.placed.instruction
    }

    pub fn is_movable(&self) -> bool {
        self.effect.purity == Purity::Pure && !self.placed.is_glued && !self.is_pinned
    }
}
