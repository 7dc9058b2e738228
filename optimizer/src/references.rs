//! The ways into a function's code from the rest of its file.

use std::collections::BTreeSet;
use std::ops::Range;

use waveproof_sim::asm::{Encoding, Module};

/// Each is a set of instructions.
pub(crate) struct References {
    labelled: BTreeSet<usize>,
    /// A branch of another function leads to these.
    entered: BTreeSet<usize>,
    /// A relocation or a call names these.
    addressed: BTreeSet<usize>,
}

impl References {
    pub fn of(module: &Module) -> References {
        let (mut entered, mut addressed) = (BTreeSet::new(), BTreeSet::new());
        for function in &module.functions {
            for instruction in module.instructions_of(function) {
                let names = instruction.symbols().filter_map(|text| text.split('@').next());
                let places = names.filter_map(|name| module.labels.get(name).copied());
                match instruction.encoding {
                    Encoding::Sopp => {
                        entered.extend(places.filter(|at| !(function.range.start..=function.range.end).contains(at)))
                    }
                    _ => addressed.extend(places),
                }
            }
        }
        References { labelled: module.labels.values().copied().collect(), entered, addressed }
    }

    pub fn labels(&self, function: Range<usize>) -> impl Iterator<Item = usize> {
        self.labelled.range(function).copied()
    }

    pub fn is_branched_into(&self, function: Range<usize>) -> bool {
        self.entered.range(function).next().is_some()
    }

    pub fn is_called(&self, function: Range<usize>) -> bool {
        self.addressed.contains(&function.start)
    }

    /// Whether the address of a place after its start is taken, as that of a subroutine is.
    pub fn has_inner_entry(&self, function: Range<usize>) -> bool {
        self.addressed.range(function.clone()).any(|&at| at != function.start)
    }
}
