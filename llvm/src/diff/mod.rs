//! Checking a change to LLVM's tests: only the bodies that changed, each against its IR, before and after.

pub mod git;
mod meaning;
pub mod patch;
mod unchecked;

use std::fmt;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use waveproof_checker::memory_model::weakening;
use waveproof_checker::report::{Cause, Note, Reason};
use waveproof_checker::{Options, Report, Verdict};
use waveproof_sim::diagnostic::{Diagnostic, Source};

use self::meaning::Items;
use crate::lit::{self, Case, Outcome, Run, Skipped, Test};

/// How many times the usual testing a body gets when its other version is wrong.
const THOROUGHNESS: u64 = 32;

/// Two versions of one test. A new file has no old one.
pub struct Versions {
    pub old: Option<Source>,
    pub new: Source,
}

/// The tests that a patch or a range of commits changes.
#[derive(Default)]
pub struct ChangedTests {
    pub versions: Vec<Versions>,
    /// Those that there is no new IR to read of.
    pub skipped: Vec<Skipped>,
}

/// In a folder of tests, any file is a test or an input of one.
fn is_test(path: &str, text: impl FnOnce() -> Option<String>) -> bool {
    path.split('/').rev().skip(1).any(|folder| ["test", "tests"].contains(&folder))
        || lit::is_test(Path::new(path), text)
}

pub struct Change {
    old: Option<Test>,
    new: Test,
    /// For each new function, whether the old version has it with the same IR.
    has_same_ir: Vec<bool>,
    /// The index of each new case that changed, with that of the old one that it replaces.
    pub bodies: Vec<(usize, Option<usize>)>,
    pub unchanged: usize,
    /// What else changed.
    pub skipped: Vec<Skipped>,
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
    /// It is skipped if the new version is no test for amdgcn. An old one that is none counts as absent.
    pub fn new(versions: &Versions) -> Result<Result<Change, Skipped>, Diagnostic> {
        let mut new = match lit::read_or_skip(&versions.new, Test::read)? {
            Ok(new) => new,
            Err(skipped) => return Ok(Err(skipped)),
        };
        let old = versions.old.as_ref().map(Test::read).transpose()?.flatten();
        // The compiler that wrote the new bodies is no older than the one that wrote the old.
        let release = old.iter().flat_map(|old| &old.runs).find_map(|run| run.origin.earliest_release);
        new.runs.iter_mut().for_each(|run| run.origin.earliest_release = run.origin.earliest_release.max(release));
        let has_same_ir = old.as_ref().map_or(Vec::new(), |old| unchanged_functions(old, &new));
        let bodies = match &old {
            Some(old) => changed_bodies(old, &new, &has_same_ir),
            None => (0..new.cases.len()).map(|index| (index, None)).collect(),
        };
        let skipped = unchecked::parts(old.as_ref(), &new, has_same_ir.contains(&false));
        Ok(Ok(Change { unchanged: new.cases.len() - bodies.len(), old, new, has_same_ir, bodies, skipped }))
    }

    pub fn has_function_in_common(&self) -> bool {
        let old: FxHashSet<&str> = self.old.iter().flat_map(|old| &old.ir.functions).map(|it| &*it.name).collect();
        self.old.is_none() || self.new.ir.functions.iter().any(|function| old.contains(&*function.name))
    }

    pub fn name_of(&self, (new, _): (usize, Option<usize>)) -> &str {
        self.new.name_of(&self.new.cases[new])
    }

    /// Judges one of [`Change::bodies`].
    pub fn judge(&self, (new, old): (usize, Option<usize>), options: &Options) -> Judged {
        let (case, old) =
            (&self.new.cases[new], self.old.as_ref().zip(old).map(|(test, index)| (test, &test.cases[index])));
        let comparable = old.filter(|_| self.has_same_ir[case.function]);
        let check_new = |options: &Options| {
            let fallback = comparable.map(|(test, case)| (test, case, "the old body".to_owned()));
            self.new.check_or_compare(case, fallback, options)
        };
        let check_old = |options: &Options| old.map(|(test, case)| test.check_or_compare(case, None, options));
        // A rare fault that both bodies have must not be blamed on the change, or credited to it.
        let thorough = Options { work: options.work.map(|work| work * THOROUGHNESS), ..options.clone() };
        let mut new = check_new(options);
        let old = match new.report.verdict {
            Verdict::Different => check_old(&thorough),
            _ => check_old(&Options { proof: None, ..options.clone() }),
        };
        if new.report.verdict == Verdict::Tested
            && old.as_ref().is_some_and(|it| it.report.verdict == Verdict::Different)
        {
            new = check_new(&thorough);
        }
        let is_judged = new.compared_with.is_none();
        if let Some(loss) =
            comparable.filter(|_| new.report.passes()).and_then(|old| self.lost_order(old, case, is_judged))
        {
            new.report = Report {
                name: new.report.name,
                notes: vec![Note::Also(loss)],
                ..Report::unknown(Cause::OrdersLessThanOld)
            };
            new.compared_with = None;
        }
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

    fn lost_order(&self, (test, old): (&Test, &Case), new: &Case, is_judged: bool) -> Option<Reason> {
        let ir = self.new.ir.functions[new.function].body.as_ref().ok()?;
        let lost = test
            .with_code(old, |old| Ok(self.new.with_code(new, |new| Ok(weakening::lost(ir, [old, new], is_judged)))));
        lost.ok()?.ok()?
    }
}

fn unchanged_functions(old: &Test, new: &Test) -> Vec<bool> {
    let (before, after) = (Items::of(&old.ir), Items::of(&new.ir));
    let by_name: FxHashMap<&str, _> = old.ir.functions.iter().map(|function| (&*function.name, function)).collect();
    let is_unchanged = |function: &waveproof_ir::Function| {
        by_name.get(&*function.name).is_some_and(|was| before.words(&old.ir, was) == after.words(&new.ir, function))
    };
    new.ir.functions.iter().map(is_unchanged).collect()
}

/// As [`Change::bodies`]. Prefixes come and go as bodies part and merge, so a body is followed by its RUN lines.
fn changed_bodies(old: &Test, new: &Test, has_same_ir: &[bool]) -> Vec<(usize, Option<usize>)> {
    let mut by_name: FxHashMap<&str, Vec<(usize, &Case)>> = FxHashMap::default();
    old.cases
        .iter()
        .enumerate()
        .for_each(|numbered| by_name.entry(old.name_of(numbered.1)).or_default().push(numbered));
    let earlier: Vec<Option<usize>> = new.runs.iter().map(|run| earlier_run(&old.runs, run)).collect();
    let replaced = |(index, case): (usize, &Case)| {
        let (run, namesakes) = (&new.runs[case.runs[0]], by_name.get(new.name_of(case)));
        let rivals = || namesakes.into_iter().flatten().filter(|(_, it)| old.runs[it.runs[0]].target == run.target);
        let is_same = |other: &Case| {
            has_same_ir[case.function] && other.has_same_code(case) && old.runs[other.runs[0]].is_like(run)
        };
        let is_ancestor =
            |other: &Case| case.runs.iter().filter_map(|&it| earlier[it]).any(|it| other.runs.contains(&it));
        match rivals().find(|(_, other)| is_ancestor(other) && !is_same(other)) {
            Some(&(replaced, _)) => Some((index, Some(replaced))),
            None if rivals().any(|(_, other)| is_same(other)) => None,
            None => Some((index, rivals().find(|(_, other)| other.prefix == case.prefix).map(|&(it, _)| it))),
        }
    };
    new.cases.iter().enumerate().filter_map(replaced).collect()
}

/// The old RUN line with the same flags. Of several, it is the one with the fewest other prefixes.
fn earlier_run(old: &[Run], run: &Run) -> Option<usize> {
    let lacks = |a: &Run, b: &Run| a.prefixes.iter().filter(|prefix| !b.prefixes.contains(prefix)).count();
    let alike = (0..old.len()).filter(|&it| (&old[it].flags, &old[it].other_flags) == (&run.flags, &run.other_flags));
    alike.min_by_key(|&it| lacks(&old[it], run) + lacks(run, &old[it]))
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
