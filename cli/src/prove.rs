//! `waveproof prove`

use std::path::PathBuf;

use serde_json::json;
use waveproof_optimizer::rules::{RuleSet, requested_families};
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_verify::Verdict;
use waveproof_verify::report::Note;
use waveproof_verify::rules::{self, RuleReport};

use crate::common::{GeneralFlags, TargetFlags};
use crate::output::{self, Exit};
use crate::search::SearchFlags;
use crate::show;

/// Proves peephole rules for all values of their constants and registers
///
/// Each rule is checked on every target and wave size that has its instructions, unless --mcpu or --wave narrows that,
/// and for each way in which its registers may overlap each other, vcc, exec or m0.
#[derive(clap::Args, Debug)]
#[command(after_help = "Example:\n  waveproof prove my.rules --infer")]
pub struct Args {
    /// Files of rules [default: the rules that are built in]
    rules: Vec<PathBuf>,
    /// For each rule that is refuted, propose the weakest condition under which it can be proved
    #[arg(long)]
    infer: bool,
    /// Only this rule
    #[arg(long, value_name = "NAME")]
    rule: Option<String>,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    general: GeneralFlags,
}

pub fn read_rules(paths: &[PathBuf]) -> Result<RuleSet, Diagnostic> {
    let mut rules = RuleSet::default();
    paths.iter().try_for_each(|path| RuleSet::parse(&Source::read(path)?).map(|more| rules.extend(more)))?;
    Ok(rules)
}

pub fn main(args: Args) -> Result<Exit, Diagnostic> {
    args.general.start_threads()?;
    let set = if args.rules.is_empty() { RuleSet::shipped() } else { read_rules(&args.rules)? };
    let (targets, options) = (requested_families(&args.target.request())?, args.search.options(&args.general));
    let only = args.rule.as_deref().or(args.general.function.as_deref());

    let (mut reports, mut results) = (Vec::new(), Vec::new());
    for RuleReport { rule, mut report } in rules::prove(&set, only, &targets, &options)? {
        let is_wanted = args.infer && report.verdict == Verdict::Different;
        let condition = is_wanted.then(|| rules::infer(&rule, &targets, &options)).flatten();
        report.notes.extend(match &condition {
            Some(condition) => Some(Note::NeedsCondition(condition.clone())),
            None => is_wanted.then_some(Note::NoCondition),
        });
        let mut result = report.to_json();
        result["precondition"] = json!(condition);
        results.push(result);
        reports.push(report);
    }
    if args.general.json {
        output::print_json(&json!({ "results": results }))?;
    } else {
        let totals = (reports.len() > 1).then(|| show::totals(reports.iter().map(|report| report.verdict), "rules"));
        output::print(&reports.iter().map(show::report).chain(totals).collect::<String>())?;
    }
    Ok(args.search.exit(reports.iter().map(|report| report.verdict).max().unwrap_or(Verdict::Unknown)))
}
