//! The sum of a journal, in memory that does not grow with its length.

use serde_json::{Value, json};

use super::causes::Causes;
use super::record::Record;
use super::{Finding, OPCODES, PAIRS, RULES, Work};

const MAX_SAMPLES: usize = 256;
const MAX_REASONS: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub units: u64,
    pub work: Work,
    pub(super) causes: Causes,
    /// One for every `1 << thinning` units.
    samples: Vec<Sample>,
    thinning: u32,
}

/// The campaign so far, at one moment.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sample {
    pub seconds: f64,
    /// In the order of [`Sample::NAMES`].
    pub counts: [usize; 4],
}

impl Sample {
    pub const NAMES: [&str; 4] = [OPCODES, PAIRS, RULES, "findings"];
}

impl Summary {
    /// Takes from a record the coverage that is not new.
    pub(super) fn trim(&self, record: &mut Record) {
        record.work.coverage.retain(|kind, names| {
            names.retain(|name| self.work.coverage.get(kind).is_none_or(|known| !known.contains(name)));
            !names.is_empty()
        });
    }

    pub(super) fn add(&mut self, Record { work, sightings, cases, .. }: Record) {
        let add = |total: &mut u64, count: u64| *total = total.saturating_add(count);
        add(&mut self.work.programs, work.programs);
        add(&mut self.work.unchanged, work.unchanged);
        add(&mut self.work.refused, work.refused);
        self.work.seconds += work.seconds;
        self.work.tool_seconds += work.tool_seconds;
        for (reason, count) in work.left_out {
            let has_room = self.work.left_out.len() < MAX_REASONS || self.work.left_out.contains_key(&reason);
            add(self.work.left_out.entry(if has_room { reason } else { "other reasons".into() }).or_default(), count);
        }
        work.coverage.into_iter().for_each(|(kind, names)| self.work.cover(&kind, names));
        sightings.into_iter().for_each(|(cause, count)| add(self.causes.sightings.entry(cause).or_default(), count));
        cases.iter().for_each(|case| _ = self.causes.add(case));

        self.units += u64::from(work.programs > 0);
        if work.programs > 0 && self.units.trailing_zeros() >= self.thinning {
            self.samples.push(self.now());
        }
        if self.samples.len() == MAX_SAMPLES {
            self.samples = self.samples.iter().copied().skip(1).step_by(2).collect();
            self.thinning += 1;
        }
    }

    fn now(&self) -> Sample {
        let [opcodes, pairs, rules] = [OPCODES, PAIRS, RULES].map(|kind| self.work.covered(kind));
        Sample { seconds: self.work.seconds, counts: [opcodes, pairs, rules, self.causes.findings.len()] }
    }

    pub(super) fn timeline(&self) -> Vec<Sample> {
        [&[Sample::default()], &self.samples[..], &[self.now()]].concat()
    }

    /// By kind and cause, each with how many programs were put down to it.
    pub fn findings(&self) -> Vec<(&Finding, u64)> {
        let mut all: Vec<_> = self.causes.findings.iter().map(|(cause, it)| (&**it, self.causes.seen(cause))).collect();
        all.sort_by_key(|(finding, _)| finding.best().kind);
        all
    }

    /// As in "412 opcodes, 9001 opcode pairs".
    pub fn coverage(&self) -> String {
        let counts = [OPCODES, PAIRS, RULES].map(|kind| (self.work.covered(kind), kind));
        let shown = counts.iter().filter(|&&(count, kind)| count > 0 || kind == OPCODES);
        shown.map(|(count, kind)| format!("{count} {kind}")).collect::<Vec<_>>().join(", ")
    }

    /// As in "5000 programs in 20.0 seconds of work, 250 a second on a thread".
    pub fn effort(&self) -> String {
        let Work { programs, seconds, tool_seconds, .. } = self.work;
        let per_second = |amount: f64| if seconds > 0.0 { amount / seconds } else { 0.0 };
        let share = format!(", {:.0}% of it in the program under test", 100.0 * per_second(tool_seconds));
        let share = if tool_seconds > 0.0 { &share } else { "" };
        format!(
            "{programs} programs in {seconds:.1} seconds of work{share}; {:.0} a second on a thread",
            per_second(programs as f64)
        )
    }

    /// The reasons why programs got no verdict, the commonest first.
    pub fn left_out(&self) -> Vec<(&str, u64)> {
        let mut reasons: Vec<_> = self.work.left_out.iter().map(|(reason, &count)| (reason.as_str(), count)).collect();
        reasons.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        reasons
    }

    pub fn to_json(&self) -> Value {
        let finding = |(finding, seen): (&Finding, u64)| {
            let case = finding.best();
            json!({
                "id": finding.id(),
                "kind": case.kind,
                "cause": case.cause,
                "symptom": case.symptom,
                "instructions": case.instructions,
                "seen": seen,
                "folder": format!("findings/{}", finding.id()),
                "command": case.command,
            })
        };
        json!({
            "programs": self.work.programs,
            "findings": self.findings().into_iter().map(finding).collect::<Vec<_>>(),
            "unchanged": self.work.unchanged,
            "units": self.units,
            "seconds": self.work.seconds,
            "tool_seconds": self.work.tool_seconds,
            "coverage": Value::from_iter(self.work.coverage.iter().map(|(kind, names)| (kind.clone(), names.len()))),
            "refused": self.work.refused,
            "left_out": self.work.left_out,
        })
    }
}
