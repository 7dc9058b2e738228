//! What a check's report means to a campaign.

use serde_json::Value;
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_verify::{Difference, Options, Report, Verdict};

use crate::campaign::{Case, Kind};

/// How many inputs a program gets while it is shrunk, at the least. A smaller program may need other inputs to fail.
const SHRINKING_TRIALS: u64 = 1024;
/// The length of the text under which like outcomes are counted.
const MAX_KEY_CHARS: usize = 120;

pub fn testing(trials: u64) -> Options {
    Options { trials: Some(trials), proof: None, ..Options::default() }
}

pub fn retesting(trials: u64) -> Options {
    testing(trials.max(SHRINKING_TRIALS))
}

/// The kind of fault that a report shows, if any, or else why it settles nothing.
pub fn fault_in(report: &Report) -> Result<Option<Kind>, String> {
    let lacks_wait = report.counterexample.iter().flat_map(|it| &it.differences).any(Difference::is_missing_wait);
    match report.verdict {
        Verdict::Proved | Verdict::Tested => Ok(None),
        Verdict::Unknown if report.reason.rests_on_last_bits() => {
            Err("a difference depends on the last bit of an approximate instruction".into())
        }
        Verdict::Unknown => Err(format!("{:.MAX_KEY_CHARS$}", report.reason.generalized().to_string())),
        Verdict::Different if lacks_wait => Ok(Some(Kind::MissingWait)),

        Verdict::Different => Ok(Some(Kind::Miscompilation)),
    }
}

/// The text under which one of our own errors is counted.
pub fn key_of(error: &Diagnostic) -> String {
    format!("{:.MAX_KEY_CHARS$}", error.message())
}

/// The first line of another tool's message without its places and numbers, so that like ones can be counted.
pub fn generalized(message: &str) -> String {
    let is_particular = |word: &str| word.contains(|c: char| c.is_ascii_digit()) && !word.contains('`');
    let words = message.lines().next().unwrap_or("").split_whitespace().filter(|word| !is_particular(word));
    words.collect::<Vec<_>>().join(" ").chars().take(MAX_KEY_CHARS).collect()
}

/// A state, with one value for a register whose lanes agree, and otherwise only the lanes that are not zero.
fn abridged(mut state: Value) -> String {
    for register in state.as_object_mut().into_iter().flat_map(|registers| registers.values_mut()) {
        let Some(lanes @ [first, ..]) = register.as_array().map(Vec::as_slice) else { continue };
        let set = lanes.iter().enumerate().filter(|(_, value)| *value != "0x0");
        *register = match lanes.iter().all(|lane| lane == first) {
            true => first.clone(),
            false => set.map(|(lane, value)| (lane.to_string(), value.clone())).collect(),
        };
    }
    state.to_string()
}

impl Case {
    /// Adds the counterexample of a report. `sides` names what was expected and what came.
    pub(crate) fn with_counterexample(mut self, report: &Report, sides: [&str; 2]) -> Case {
        let Some(found) = &report.counterexample else { return self };
        let (first, json) = (&found.differences[0], report.to_json());
        self.symptom = match self.kind {
            Kind::MissingWait => report.reason.to_string(),
            _ => format!("{} is {} {}, and {} {}", first.place(), first.values[0], sides[0], first.values[1], sides[1]),
        };
        let arguments: Vec<String> = report.arguments.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let input = if arguments.is_empty() { abridged(json["counterexample"].clone()) } else { arguments.join(", ") };
        self.notes.insert(0, format!("The input is `{input}`, with exec = {:#x}.", found.state.exec()));
        self.files.insert("counterexample.json".into(), format!("{:#}\n", json["counterexample"]));
        self.files.insert("verdict.json".into(), format!("{json:#}\n"));
        self
    }
}
