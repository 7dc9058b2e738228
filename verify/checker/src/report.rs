//! The result of a check.

use std::fmt;

use serde_json::{Value, json};

use crate::Counterexample;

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
    pub reason: String,
    /// How many valid inputs both sides ran on.
    pub trials: u64,
    pub counterexample: Option<Counterexample>,
    /// Where BEFORE is LLVM IR: each of its parameters, with its value in the counterexample.
    pub arguments: Vec<(String, String)>,
    /// What was compared, in words.
    pub observed: Vec<String>,
    /// What was taken for granted, in words.
    pub assumed: Vec<String>,
    pub notes: Vec<String>,
    /// Whether all that stands in the way of a pass is the order in which other waves see AFTER's accesses.
    pub lacks_order: bool,
    /// The question as SMT-LIB, if that was asked for.
    pub smt_lib: Option<String>,
    /// Whether AFTER ended on an input that was left out because BEFORE did not.
    pub only_after_ends: bool,
}

impl Report {
    /// A report with nothing but its verdict and reason.
    pub fn new(verdict: Verdict, reason: impl Into<String>) -> Report {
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

    /// One of the `results` that `--json` prints.
    pub fn to_json(&self) -> Value {
        let differences = self.counterexample.iter().flat_map(|counterexample| &counterexample.differences);
        let differences: Vec<Value> = differences
            .map(|it| json!({ "what": it.what, "lane": it.lane, "before": it.values[0], "after": it.values[1] }))
            .collect();
        json!({
            "name": self.name,
            "verdict": self.verdict.to_string(),
            "reason": self.reason,
            "trials": self.trials,
            "counterexample": self.counterexample.as_ref().map(|counterexample| counterexample.state.to_json()),
            "differences": differences,
            "arguments": Value::from_iter(self.arguments.iter().cloned()),
            "observed": self.observed,
            "assumed": self.assumed,
            "notes": self.notes,
        })
    }
}
