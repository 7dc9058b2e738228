//! An input on which two programs part.

use waveproof_sim::state::State;

/// It has been shrunk, and replayed on both sides.
#[derive(Clone, Debug)]
pub struct Counterexample {
    /// Exec, the other inputs that are not zero, and every byte that either side reads.
    pub state: State,
    /// Never empty.
    pub differences: Vec<Difference>,
}

/// One observed value that is not the same on both sides.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// A register, a word of memory, an event, or how the program ends.
    pub what: String,
    pub lane: Option<usize>,
    /// Whether it is a register's lane that is inactive from start to end.
    pub inactive: bool,
    /// Before and after.
    pub values: [String; 2],
}

impl Difference {
    pub fn new(what: impl ToString, values: [String; 2]) -> Difference {
        Difference { what: what.to_string(), lane: None, inactive: false, values }
    }

    /// As in `v2 in lane 5`.
    pub fn place(&self) -> String {
        match self.lane {
            Some(lane) => format!("{} in {}lane {lane}", self.what, if self.inactive { "inactive " } else { "" }),
            None => self.what.clone(),
        }
    }
}

impl Counterexample {
    /// The first difference, in a sentence.
    pub fn summary(&self) -> String {
        let first = &self.differences[0];
        format!("{} is {} before and {} after", first.place(), first.values[0], first.values[1])
    }
}
