//! A line of the journal. Users keep journals, so a field may be added here, with a default, but never changed.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// The kinds of [coverage](Work::coverage).
pub const OPCODES: &str = "opcodes";
pub const PAIRS: &str = "opcode pairs";
pub const RULES: &str = "rules";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Record {
    pub unit: u64,
    pub work: Work,
    /// How many programs were put down to each cause.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sightings: BTreeMap<String, u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<Case>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    pub programs: u64,
    /// Those that an optimizer left as they were, which need no check.
    pub unchanged: u64,
    /// Those whose IR llc turned down.
    pub refused: u64,
    /// A thread's time by the clock.
    pub seconds: f64,
    /// The part of it that went to llc or the external command.
    pub tool_seconds: f64,
    /// How many programs got no verdict, by reason.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub left_out: BTreeMap<String, u64>,
    /// What was reached, by kind. A line of the journal has only what no earlier line has.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub coverage: BTreeMap<String, BTreeSet<String>>,
}

impl Work {
    pub fn leave_out(&mut self, reason: String) {
        *self.left_out.entry(reason).or_default() += 1;
    }

    pub fn cover(&mut self, kind: &str, names: impl IntoIterator<Item = impl Into<String>>) {
        self.coverage.entry(kind.to_owned()).or_default().extend(names.into_iter().map(Into::into));
    }

    pub fn covered(&self, kind: &str) -> usize {
        self.coverage.get(kind).map_or(0, BTreeSet::len)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Miscompilation,
    MissingWait,
    Crash,
    Hang,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::Miscompilation => "miscompilation",
            Kind::MissingWait => "missing wait",
            Kind::Crash => "crash",
            Kind::Hang => "hang",
        }
    }
}

/// A failing program that has been shrunk.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Case {
    pub kind: Kind,
    /// Cases with one cause are one finding.
    pub cause: String,
    /// A failing program with all these features probably has the same cause.
    pub signature: BTreeSet<String>,
    pub instructions: usize,
    pub symptom: String,
    /// Sentences for the report, with code between backticks.
    pub notes: Vec<String>,
    /// For a shell in the finding's folder.
    pub command: String,
    pub files: BTreeMap<String, String>,
    /// The name of the file that has the program.
    pub program: String,
}

impl Case {
    /// A journal may come from anywhere, and must not name a file outside its folder.
    pub(super) fn is_well_formed(&self) -> bool {
        let is_plain = |name: &String| {
            name.starts_with(|c: char| c.is_ascii_alphanumeric())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c))
        };
        self.files.keys().all(is_plain) && self.files.contains_key(&self.program)
    }
}
