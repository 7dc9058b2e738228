//! Checking a change to LLVM's tests: only the bodies that changed, each against its IR, before and after.

pub mod git;
pub mod patch;

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use waveproof_sim::diagnostic::{Diagnostic, Source};

use crate::lit::{Case, Outcome, Test};
use crate::{Options, Verdict};

/// Two versions of one test. A new file has no old one.
pub struct Versions {
    pub old: Option<Source>,
    pub new: Source,
}

pub struct Change {
    old: Option<Test>,
    new: Test,
    /// The index of each new case that changed, with that of the old one that it replaces.
    pub bodies: Vec<(usize, Option<usize>)>,
    pub unchanged: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Regression,
    /// It is wrong, and there was no body before or nothing is known of that.
    Wrong,
    BothWrong,
    Fix,
    Unknown,
    Right,
}

pub struct Judged {
    pub effect: Effect,
    pub new: Outcome,
    pub old: Option<Outcome>,
}

impl Change {
    pub fn new(versions: &Versions) -> Result<Change, Diagnostic> {
        let (old, new) = (versions.old.as_ref().map(Test::read).transpose()?, Test::read(&versions.new)?);
        let mut by_name: FxHashMap<&str, Vec<(usize, &Case)>> = FxHashMap::default();
        for (test, numbered) in
            old.iter().flat_map(|test| test.cases.iter().enumerate().map(move |numbered| (test, numbered)))
        {
            by_name.entry(test.name_of(numbered.1)).or_default().push(numbered);
        }
        let mut bodies = Vec::new();
        for (index, case) in new.cases.iter().enumerate() {
            let (Some(old), Some(namesakes)) = (&old, by_name.get(new.name_of(case))) else {
                bodies.push((index, None));
                continue;
            };
            let run = &new.runs[case.runs[0]];
            let rivals = || namesakes.iter().filter(|(_, other)| old.runs[other.runs[0]].target == run.target);
            let shares_run = |other: &Case| {
                other.runs.iter().any(|&a| case.runs.iter().any(|&b| old.runs[a].flags == new.runs[b].flags))
            };
            let is_same = |other: &Case| {
                other.has_same_code(case)
                    && old.runs[other.runs[0]].origin.attributes == run.origin.attributes
                    && has_same_ir([(old, other), (&new, case)])
            };
            // Prefixes come and go as bodies part and merge, so a body is followed by its RUN lines.
            let ancestors: Vec<_> = rivals().filter(|(_, other)| shares_run(other)).collect();
            match ancestors.iter().find(|(_, other)| !is_same(other)) {
                Some(&&(replaced, _)) => bodies.push((index, Some(replaced))),
                None if rivals().any(|(_, other)| is_same(other)) => {}
                None => bodies.push((
                    index,
                    rivals().find(|(_, other)| other.prefix == case.prefix).map(|&(replaced, _)| replaced),
                )),
            }
        }
        Ok(Change { unchanged: new.cases.len() - bodies.len(), old, new, bodies })
    }

    pub fn has_function_in_common(&self) -> bool {
        let old: FxHashSet<&str> = self.old.iter().flat_map(|old| &old.ir.functions).map(|it| &*it.name).collect();
        self.new.ir.functions.iter().any(|function| old.contains(&*function.name))
    }

    pub fn name_of(&self, (new, _): (usize, Option<usize>)) -> &str {
        self.new.name_of(&self.new.cases[new])
    }

    /// Judges one of [`Change::bodies`].
    pub fn judge(&self, (new, old): (usize, Option<usize>), options: &Options) -> Judged {
        let (case, old) =
            (&self.new.cases[new], self.old.as_ref().zip(old).map(|(test, index)| (test, &test.cases[index])));
        let comparable = old.filter(|&old| has_same_ir([old, (&self.new, case)]));
        let new = self.new.check_or_compare(
            case,
            comparable.map(|(test, case)| (test, case, "the old body".to_owned())),
            options,
        );
        // A proof of the old body matters only to tell a regression from an old fault.
        let old = old.map(|(test, case)| {
            test.check_or_compare(
                case,
                None,
                &Options { proof: options.proof.filter(|_| new.report.verdict == Verdict::Different), ..*options },
            )
        });
        let effect = match (old.as_ref().map(|old| old.report.verdict), new.report.verdict) {
            (_, Verdict::Unknown) => Effect::Unknown,
            (Some(Verdict::Different), Verdict::Different) => Effect::BothWrong,
            (Some(Verdict::Different), _) => Effect::Fix,
            (None | Some(Verdict::Unknown), Verdict::Different) => Effect::Wrong,
            (Some(_), Verdict::Different) => Effect::Regression,
            _ => Effect::Right,
        };
        Judged { effect, new, old }
    }
}

/// Whether two cases' functions have the same attributes, and the same text but for comments and blanks.
fn has_same_ir(cases: [(&Test, &Case); 2]) -> bool {
    let [(a, first), (b, second)] = cases.map(|(test, case)| {
        let function = &test.ir.functions[case.function];
        let lines =
            test.ir.source.text()[function.span.clone()].lines().filter(|line| !line.trim_start().starts_with(';'));
        (&function.attributes, lines.flat_map(str::split_whitespace))
    });
    a == b && first.eq(second)
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Effect::Regression => "regression",
            Effect::Wrong => "wrong",
            Effect::BothWrong => "both wrong",
            Effect::Fix => "fix",
            Effect::Unknown => "unknown",
            Effect::Right => "right",
        })
    }
}

impl Judged {
    /// The verdict is that of the new body.
    pub fn to_json(&self) -> Value {
        let mut json = self.new.to_json();
        json["effect"] = self.effect.to_string().into();
        json["old"] = self.old.as_ref().map(Outcome::to_json).into();
        json
    }

    /// The outcome that has a counterexample, if either has.
    pub fn witness(&self) -> Option<&Outcome> {
        [Some(&self.new), self.old.as_ref().filter(|_| self.effect == Effect::Fix)]
            .into_iter()
            .flatten()
            .find(|it| it.report.verdict == Verdict::Different)
    }
}
