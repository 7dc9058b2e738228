//! `waveproof lit`

use std::collections::BTreeMap;
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde_json::{Value, json};
use waveproof_llvm::lit::{self, Omission, Outcome, Skipped, Test};
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_verify::report::Note;
use waveproof_verify::{Report, Verdict};

use crate::common::GeneralFlags;
use crate::output::{self, Exit};
use crate::search::SearchFlags;
use crate::show;

/// Checks the assembly in LLVM's tests against their IR
///
/// RUN lines are read for their targets and prefixes, and never run. Each function's assembly comes from the CHECK
/// lines that update_llc_test_checks.py wrote, or from an llc.
#[derive(clap::Args, Debug)]
#[command(after_help = "Example:\n  waveproof lit llvm/test/CodeGen/AMDGPU/fshl.ll")]
pub struct Args {
    /// Tests, or folders to search for them
    #[arg(required = true, value_name = "TEST.ll")]
    tests: Vec<PathBuf>,
    /// Compile the IR with this llc, instead of reading the CHECK lines
    #[arg(long, value_name = "PATH")]
    llc: Option<PathBuf>,
    /// List every body, and not only those that differ
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    general: GeneralFlags,
}

pub fn main(args: Args) -> Result<Exit, Diagnostic> {
    args.general.start_threads()?;
    let (mut paths, mut skipped) = (Vec::new(), Vec::new());
    args.tests.iter().try_for_each(|path| lit::find_tests(path, &mut paths, &mut skipped))?;
    let read = |source: &Source| args.llc.as_ref().map_or_else(|| Test::read(source), |llc| Test::compile(source, llc));
    let results = with_progress("reading", &paths, |path| lit::read_or_skip(&Source::read(path)?, read));
    let (tests, unreadable) = readable(results, &mut skipped)?;
    skipped.extend(tests.iter().flat_map(Test::skipped));
    let mut cases: Vec<_> = tests.iter().flat_map(|test| test.cases.iter().map(move |case| (test, case))).collect();
    cases.retain(|(test, case)| args.general.function.as_ref().is_none_or(|name| name == test.name_of(case)));
    if cases.is_empty() && skipped.iter().all(|it| it.why != Omission::Mir) {
        if !skipped.is_empty() {
            output::complain(&list_skipped(&skipped));
        }
        let error = Diagnostic::new(
            args.general
                .function
                .map_or("there is nothing to check".into(), |name| format!("there is no body of `{name}`")),
        );
        return Err(error.help("a test needs a RUN line with `llc -mtriple=amdgcn`, and CHECK-LABEL lines or --llc"));
    }
    let options = args.search.brief_options(&args.general);
    let outcomes = with_progress("checking", &cases, |(test, case)| test.check(case, &options));
    if args.general.json {
        let results: Vec<_> = outcomes.iter().map(Outcome::to_json).collect();
        output::print_json(&json!({ "results": results, "unchecked": skipped_to_json(&skipped) }))?;
    } else {
        let is_chosen = args.general.function.is_some();
        let listed = outcomes.iter().filter(|it| is_chosen || args.verbose || it.report.verdict == Verdict::Different);
        let text: String = listed.map(|it| describe(it, is_chosen)).collect();
        output::print(&(text + &list_skipped(&skipped) + &summary(&outcomes.iter().collect::<Vec<_>>(), "bodies")))?;
    }
    let hidden = skipped.iter().any(|it| it.why.may_hide_code()).then_some(Verdict::Unknown);
    let worst = outcomes.iter().map(|outcome| outcome.report.verdict).chain(hidden).max().unwrap_or(Verdict::Unknown);
    Ok(if unreadable > 0 && worst != Verdict::Different { Exit::BadInput } else { args.search.exit(worst) })
}

/// The tests for amdgcn, and how many could not be read. One bad file among several does not stop the others.
pub fn readable<T>(
    results: Vec<Result<Result<T, Skipped>, Diagnostic>>,
    skipped: &mut Vec<Skipped>,
) -> Result<(Vec<T>, usize), Diagnostic> {
    let (is_alone, mut tests, mut unreadable) = (results.len() == 1, Vec::new(), 0);
    for result in results {
        match result {
            Ok(Ok(test)) => tests.push(test),
            Ok(Err(file)) => skipped.push(file),
            Err(error) if is_alone => return Err(error),
            Err(error) => {
                output::complain(&error.render(true));
                unreadable += 1;
            }
        }
    }
    Ok((tests, unreadable))
}

pub fn list_skipped(skipped: &[Skipped]) -> String {
    skipped.iter().map(|it| format!("not checked: {}: {}\n", it.place(), it.why)).collect()
}

pub fn skipped_to_json(skipped: &[Skipped]) -> Value {
    skipped.iter().map(Skipped::to_json).collect()
}

/// Maps in parallel, with a bar if standard error is a terminal.
pub fn with_progress<T: Sync, R: Send>(activity: &'static str, items: &[T], f: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let style =
        ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left").expect("the template is valid");
    let bar = ProgressBar::new(items.len() as u64).with_style(style).with_message(activity);
    let results = items.par_iter().with_max_len(1).map(&f).inspect(|_| bar.inc(1)).collect();
    bar.finish_and_clear();
    results
}

/// Unless it is asked for `in_full`, a pass takes one line.
pub fn describe(outcome: &Outcome, in_full: bool) -> String {
    let name = format!("{}: {} [{}, {}]", outcome.file, outcome.report.name, outcome.prefix, outcome.target);
    let mut report = Report { name, ..outcome.report.clone() };
    match report.verdict {
        Verdict::Different => report.notes.push(Note::BeforeIsIr),
        _ if in_full => {}
        Verdict::Unknown => (report.observed, report.assumed) = Default::default(),
        _ => (report.observed, report.assumed, report.notes) = Default::default(),
    }
    show::report(&report) + if report.verdict == Verdict::Different { "\n" } else { "" }
}

/// Each reason for `unknown` with its count and its first body, the commonest first.
pub fn unknowns<'o>(outcomes: &[&'o Outcome]) -> Vec<(String, (usize, &'o Outcome))> {
    let mut reasons = BTreeMap::new();
    for &outcome in outcomes.iter().filter(|it| it.report.verdict == Verdict::Unknown) {
        reasons.entry(outcome.report.reason.generalized().to_string()).or_insert((0, outcome)).0 += 1;
    }
    let mut reasons: Vec<_> = reasons.into_iter().collect();
    reasons.sort_by_key(|&(_, (count, _))| std::cmp::Reverse(count));
    reasons
}

pub fn summary(outcomes: &[&Outcome], noun: &str) -> String {
    if outcomes.is_empty() {
        return String::new();
    }
    let mut text = show::totals(outcomes.iter().map(|it| it.report.verdict), noun);
    let compared = outcomes.iter().filter(|it| it.compared_with.is_some()).count();
    if compared > 0 {
        text +=
            &format!("{compared:>7} of those that pass were compared with another body, as their IR is beyond us\n");
    }
    for (reason, (count, first)) in unknowns(outcomes) {
        text += &format!("{count:>7} unknown: {reason} (first: {}, in {})\n", first.report.name, first.file);
    }
    text
}
