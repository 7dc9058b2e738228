//! Proves that two programs of micro-ops agree on every input. It knows no instruction, calling convention or
//! address layout.
//!
//! | Step | Module | From | To |
//! |---|---|---|---|
//! | Merge branches, unroll loops | `execute` | two programs | one graph over whole waves |
//! | Pick lanes, resolve memory | `lower` | a [`Claim`] about that graph | terms over unknown functions |
//! | Find equal sums and products | `algebra` | terms | fewer terms |
//! | Bit-blast, sweep, solve | `blast`, `sweep`, `sat` | terms | a proof or a model |
//! | Or try every input | `enumerate` | terms of at most 32 input bits | a proof or a model |
//!
//! Each step may forget facts, and none may invent one. A proof therefore holds of the programs, while a model is
//! only a guess until the caller has replayed it.

mod algebra;
mod blast;
mod budget;
mod circuit;
mod claim;
mod decide;
mod enumerate;
mod execute;
mod guess;
mod layout;
mod lower;
mod memory_rules;
mod monitor;
mod products;
#[cfg(test)]
mod samples;
mod sat;
mod smt;
mod solve;
mod sweep;
mod terms;

pub use budget::{Budget, GaveUp, Limit};
pub use claim::Claim;
pub use decide::Outcome;
pub use execute::{Emitted, Run, Side};
pub use guess::{Guess, GuessedByte};
pub use layout::{Layout, Runtime};
pub use memory_rules::{Frame, MemoryModel, MemoryRules, Site};
pub use monitor::{Monitor, Progress, Stage};
pub use smt::Solver;

/// How long a proof may take, and with what.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub limit: Limit,
    /// The work that enumeration may take once a limit on work is reached, or within a limit on time.
    pub enumeration: u64,
    /// It takes the place of the embedded SAT solver, and of enumeration.
    pub solver: Option<Solver>,
}

impl Settings {
    /// Gives up after this much work, with no enumeration beyond it.
    pub const fn within(work: u64) -> Settings {
        Settings { limit: Limit::Work(work), enumeration: 0, solver: None }
    }
}

impl Default for Settings {
    /// Up to a second or so, and then all 2^32 inputs of a goal with up to two dozen micro-ops.
    fn default() -> Settings {
        Settings { enumeration: 400_000_000, ..Settings::within(60_000_000) }
    }
}
