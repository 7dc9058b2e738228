//! What the optimizer did.

use std::iter::Sum;
use std::ops::{Add, Sub};

use waveproof_sim::asm::Instruction;

use crate::Check;
use crate::listing::{self, Edit};

/// An optimized file, and how it came about.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The whole file.
    pub text: String,
    pub functions: Vec<FunctionReport>,
    pub(crate) edits: Vec<Edit>,
}

impl Outcome {
    /// The same edits in the bytes that the source was read from, which keeps a byte-order mark and any comment that
    /// is not UTF-8.
    pub fn apply_to(&self, original: &[u8]) -> Vec<u8> {
        listing::apply_to_bytes(&self.edits, original)
    }

    /// Of every function, the refused ones included.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.functions.iter().flat_map(|function| &function.steps)
    }

    /// Before and after.
    pub fn sizes(&self) -> [Size; 2] {
        [0, 1].map(|side| self.functions.iter().map(|function| function.sizes[side]).sum())
    }
}

/// What was done to one function.
#[derive(Clone, Debug, Default)]
pub struct FunctionReport {
    pub name: Option<String>,
    /// Before and after.
    pub sizes: [Size; 2],
    /// In the order in which they were tried.
    pub steps: Vec<Step>,
    /// Where the rule that was asked about nearly fired.
    pub misses: Vec<Miss>,
    /// How many waits and `s_nop`s had to be added.
    pub waits_added: usize,
    /// Why it was left as it was, or not finished.
    pub note: Option<String>,
}

/// A rewrite, applied unless its check has an [objection](Check::objection).
#[derive(Clone, Debug)]
pub struct Step {
    pub rule: String,
    /// The place of its last instruction, as an index into the original module's.
    pub instruction: usize,
    pub before: Vec<Instruction>,
    pub after: Vec<Instruction>,
    pub check: Check,
}

/// A place where a rule did not fire, and why.
#[derive(Clone, Debug)]
pub struct Miss {
    /// As in a [`Step`].
    pub instruction: usize,
    pub reason: String,
}

/// Instructions count for more than bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    pub instructions: i64,
    pub bytes: i64,
}

impl Size {
    pub fn of(instruction: &Instruction) -> Size {
        Size { instructions: 1, bytes: instruction.size.into() }
    }
}

impl Add for Size {
    type Output = Size;

    fn add(self, other: Size) -> Size {
        Size { instructions: self.instructions + other.instructions, bytes: self.bytes + other.bytes }
    }
}

impl Sub for Size {
    type Output = Size;

    fn sub(self, other: Size) -> Size {
        Size { instructions: self.instructions - other.instructions, bytes: self.bytes - other.bytes }
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Size>>(sizes: I) -> Size {
        sizes.fold(Size::default(), Size::add)
    }
}
