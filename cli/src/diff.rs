//! `waveproof diff`

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::json;
use waveproof_llvm::diff::{Change, ChangedTests, Effect, Judged, Versions, git, patch};
use waveproof_llvm::lit::{Outcome, Skipped};
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_verify::Verdict;
use waveproof_verify::markdown::{cell, span};

use crate::common::GeneralFlags;
use crate::lit::{describe, list_skipped, readable, skipped_to_json, summary, unknowns, with_progress};
use crate::output::{self, Exit};
use crate::search::SearchFlags;

/// How many findings a review comment spells out.
const MAX_FINDINGS: usize = 20;

/// Checks the bodies that a change to LLVM's tests touches
///
/// Each is checked against its IR before and after, which tells a regression from a fix. The exit status is that of
/// the new bodies, and at best 3 if some change to a test was not checked.
#[derive(clap::Args, Debug)]
#[command(after_help = "Examples:\n  waveproof diff --git origin/main\n  git show | waveproof diff - --markdown")]
pub struct Args {
    /// OLD.ll NEW.ll, or a patch, or `-` for a patch on standard input
    #[arg(value_name = "FILE", num_args = 1..=2, required_unless_present = "git")]
    files: Vec<PathBuf>,
    /// The tests that changed between two commits, or between one and the work tree
    #[arg(long, value_name = "BASE[..HEAD]", conflicts_with = "files")]
    git: Option<String>,
    /// Print a comment for a review
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// List every changed body, and not only those that are or were wrong
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    general: GeneralFlags,
}

pub fn main(args: Args) -> Result<Exit, Diagnostic> {
    args.general.start_threads()?;
    let ChangedTests { versions, mut skipped } = changed_tests(&args)?;
    let (changes, unreadable) = readable(with_progress("reading", &versions, Change::new), &mut skipped)?;
    skipped.extend(changes.iter().flat_map(|change| change.skipped.iter().cloned()));
    if let ([old, new], [change]) = (&args.files[..], &changes[..])
        && !change.has_function_in_common()
    {
        let error = Diagnostic::new(format!("{} and {} have no function in common", old.display(), new.display()));
        return Err(error.help("to check a test by itself, use `waveproof lit`"));
    }
    let mut bodies: Vec<_> =
        changes.iter().flat_map(|change| change.bodies.iter().map(move |&body| (change, body))).collect();
    if let Some(name) = &args.general.function {
        bodies.retain(|&(change, body)| change.name_of(body) == name);
        if bodies.is_empty() && skipped.is_empty() {
            return Err(Diagnostic::new(format!("no body of `{name}` changed")));
        }
    }
    let options = args.search.brief_options(&args.general);
    let mut judged = with_progress("checking", &bodies, |&(change, body)| change.judge(body, &options));
    judged.sort_by_key(|it| it.effect);
    let unchanged = changes.iter().map(|change| change.unchanged).sum();
    if args.general.json {
        let results: Vec<_> = judged.iter().map(Judged::to_json).collect();
        output::print_json(
            &json!({ "results": results, "unchanged": unchanged, "unchecked": skipped_to_json(&skipped) }),
        )?;
    } else {
        output::print(&if args.markdown {
            markdown(&judged, unchanged, &skipped, unreadable)
        } else {
            plain(&judged, unchanged, &skipped, &args)
        })?;
    }
    // That nothing changed is a pass only if there were bodies to change.
    let otherwise = if unchanged > 0 { Exit::Success } else { Exit::Unknown };
    let unchecked = (!skipped.is_empty()).then_some(Verdict::Unknown);
    let exit = judged
        .iter()
        .map(|it| it.new.report.verdict)
        .chain(unchecked)
        .max()
        .map_or(otherwise, |worst| args.search.exit(worst));
    Ok(if unreadable > 0 && exit != Exit::Different { Exit::BadInput } else { exit })
}

fn changed_tests(args: &Args) -> Result<ChangedTests, Diagnostic> {
    let here = Path::new(".");
    match (&args.git, &args.files[..]) {
        (Some(range), _) => git::changed_tests(here, range),
        (None, [old, new]) => {
            let versions = vec![Versions { old: Some(Source::read(old)?), new: Source::read(new)? }];
            Ok(ChangedTests { versions, skipped: Vec::new() })
        }
        (None, [path]) if path != Path::new("-") => patch::changed_tests(&Source::read(path)?, here),
        _ => {
            let mut bytes = Vec::new();
            match std::io::stdin().take(Source::MAX_BYTES + 1).read_to_end(&mut bytes) {
                Ok(length) if length as u64 <= Source::MAX_BYTES => {
                    patch::changed_tests(&Source::new("the input", &String::from_utf8_lossy(&bytes)), here)
                }
                Ok(_) => Err(Diagnostic::new(format!(
                    "the input is larger than the limit of {} MiB",
                    Source::MAX_BYTES >> 20
                ))),
                Err(error) => Err(Diagnostic::new(format!("cannot read the input: {error}"))),
            }
        }
    }
}

fn headline(judged: &[Judged], unchanged: usize, skipped: &[Skipped]) -> String {
    let mut counts: BTreeMap<Effect, usize> = BTreeMap::new();
    judged.iter().for_each(|it| *counts.entry(it.effect).or_default() += 1);
    let counts: Vec<String> = counts.into_iter().map(|(effect, count)| format!("{count} {effect}")).collect();
    let bodies = match (counts.is_empty(), unchanged) {
        (true, 0) => "nothing was checked: no changed test has a body of amdgcn assembly".into(),
        (true, _) => format!("none of the {unchanged} bodies changed"),
        _ => format!("{}; {unchanged} unchanged", counts.join(", ")),
    };
    if skipped.is_empty() { bodies } else { format!("{bodies}; {} not checked", skipped.len()) }
}

fn plain(judged: &[Judged], unchanged: usize, skipped: &[Skipped], args: &Args) -> String {
    let is_chosen = args.general.function.is_some();
    let verbose = args.verbose || is_chosen;
    let listed = judged.iter().filter_map(|it| Some((it.effect, it.witness().or(verbose.then_some(&it.new))?)));
    let mut text: String =
        listed.map(|(effect, outcome)| format!("{effect}: {}", describe(outcome, is_chosen))).collect();
    text += &list_skipped(skipped);
    text += &summary(&judged.iter().map(|it| &it.new).collect::<Vec<_>>(), "changed bodies");
    text + &headline(judged, unchanged, skipped) + "\n"
}

fn markdown(judged: &[Judged], unchanged: usize, skipped: &[Skipped], unreadable: usize) -> String {
    let outcomes: Vec<&Outcome> = judged.iter().map(|it| &it.new).collect();
    let count = |verdict| outcomes.iter().filter(|it| it.report.verdict == verdict).count();
    let mut text = format!("**waveproof**: {}.\n", headline(judged, unchanged, skipped));
    if unreadable > 0 {
        text += &format!("\nOf the changed tests, {unreadable} could not be read.\n");
    }
    if !judged.is_empty() {
        let compared = outcomes.iter().filter(|it| it.compared_with.is_some()).count();
        text += &format!(
            "\nOf {} changed bodies, {} are proved and {} tested",
            judged.len(),
            count(Verdict::Proved),
            count(Verdict::Tested)
        );
        text += &if compared > 0 {
            format!("; {compared} of those against the old body, and the rest against the IR.\n")
        } else {
            " against the IR.\n".into()
        };
    }
    let findings: Vec<_> = judged.iter().filter_map(|it| Some((it.effect, it.witness()?))).collect();
    text.extend(findings.iter().take(MAX_FINDINGS).map(|&(effect, outcome)| finding(effect, outcome)));
    if findings.len() > MAX_FINDINGS {
        text += &format!("\n{} more are left out.\n", findings.len() - MAX_FINDINGS);
    }
    let reasons = unknowns(&outcomes);
    if !reasons.is_empty() {
        text += "\n| Unknown | Reason | First in |\n|--:|---|---|\n";
        for (reason, (count, first)) in reasons {
            text += &format!("| {count} | {} | {} |\n", cell(&reason), cell(&first.report.name));
        }
    }
    if !skipped.is_empty() {
        text += "\n| Not checked | Reason |\n|---|---|\n";
        text.extend(skipped.iter().map(|it| format!("| {} | {} |\n", cell(&it.place()), cell(&it.why.to_string()))));
    }
    text
}

fn finding(effect: Effect, outcome: &Outcome) -> String {
    let (report, code) = (&outcome.report, if effect == Effect::Fix { "Old code" } else { "New code" });
    let place = [&outcome.file, &outcome.prefix, &outcome.target].map(|it| span(it));
    let mut text = format!("\n#### {effect}: {} in {} ({}, {})\n", span(&report.name), place[0], place[1], place[2]);
    let Some(found) = &report.counterexample else { return text };
    if !report.arguments.is_empty() {
        text += "\n| Argument | Value |\n|---|---|\n";
        text.extend(report.arguments.iter().map(|(name, value)| format!("| {} | {} |\n", cell(name), cell(value))));
    }
    text += &format!("\n| Result | IR | {code} |\n|---|---|---|\n");
    text.extend(found.differences.iter().take(4).map(|it| {
        format!(
            "| {} | {} | {} |\n",
            cell(&it.place()),
            cell(&it.values[0].to_string()),
            cell(&it.values[1].to_string())
        )
    }));
    let exec = (found.state.exec().count_ones() > 1 && found.state.has(waveproof_sim::reg::Reg::ExecLo))
        .then(|| format!("exec is {:#x}", found.state.exec()));
    let memory = (!found.state.memory.is_empty()).then(|| "`waveproof lit` shows the memory that is read".to_owned());
    let reason = (report.reason != found.summary()).then(|| span(&report.reason.to_string()));
    text.extend(
        reason
            .into_iter()
            .chain(exec)
            .chain(report.notes.iter().map(|note| span(&note.to_string())))
            .chain(memory)
            .map(|note| format!("\n{note}.\n")),
    );
    text
}
