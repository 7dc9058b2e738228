//! The result of a check, as data. Each part becomes text in one place, its `Display`.

mod assumed;
mod difference;
mod json;
mod lapse;
mod note;
mod obligation;
mod reason;
mod unproved;

use std::fmt;

pub use assumed::Assumed;
pub use difference::{Counterexample, Difference, Observable, Seen};
pub use lapse::{Cited, OrderLapse, OrderProblem};
pub use note::{Corner, Note};
pub use obligation::Obligation;
pub use reason::{Cause, Count, Interference, Reason};
pub use unproved::Unproved;

/// In rising order of how much they need the user's attention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// Equal for every input that the contract allows.
    Proved,
    /// No difference in the trials.
    Tested,
    /// No verdict: the report's reason names the instruction, limit or fact that stands in the way.
    Unknown,
    /// A counterexample replays, or AFTER lacks a wait.
    Different,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Verdict::Proved => "proved",
            Verdict::Tested => "tested",
            Verdict::Unknown => "unknown",
            Verdict::Different => "different",
        })
    }
}

/// The verdict on one function or one rule, with what it rests on.
#[derive(Clone, Debug)]
pub struct Report {
    /// The function's or the rule's, or `snippet`.
    pub name: String,
    pub verdict: Verdict,
    pub reason: Reason,
    /// How many valid inputs both sides ran on.
    pub trials: u64,
    pub counterexample: Option<Counterexample>,
    /// Where BEFORE is LLVM IR: each of its parameters, with its value in the counterexample.
    pub arguments: Vec<(String, String)>,
    /// What was compared, in words.
    pub observed: Vec<String>,
    pub assumed: Vec<Assumed>,
    pub notes: Vec<Note>,
    /// Whether all that stands in the way of a pass is the order in which other waves see AFTER's accesses.
    pub lacks_order: bool,
    /// The question as SMT-LIB, if that was asked for.
    pub smt_lib: Option<String>,
    /// Whether AFTER ended on an input that was left out because BEFORE did not.
    pub only_after_ends: bool,
}

impl Report {
    /// A report with nothing but its verdict and reason.
    pub fn new(verdict: Verdict, reason: impl Into<Reason>) -> Report {
        let (name, reason) = (String::new(), reason.into());
        Report {
            lacks_order: false,
            name,
            verdict,
            reason,
            trials: 0,
            counterexample: None,
            arguments: vec![],
            observed: vec![],
            assumed: vec![],
            notes: vec![],
            smt_lib: None,
            only_after_ends: false,
        }
    }

    pub fn unknown(reason: impl Into<Reason>) -> Report {
        Report::new(Verdict::Unknown, reason)
    }

    /// What becomes of a pass when AFTER owes something that no counterexample can show.
    pub(crate) fn failing(self, obligation: Obligation) -> Report {
        Report { verdict: Verdict::Unknown, reason: Cause::Obligation(obligation).into(), ..self }
    }

    pub fn named(self, name: &str) -> Report {
        Report { name: name.to_owned(), ..self }
    }

    /// Whether the verdict is `proved` or `tested`.
    pub fn passes(&self) -> bool {
        self.verdict < Verdict::Unknown
    }
}
