//! `waveproof opt`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anstyle::{AnsiColor, Style};
use serde_json::{Value, json};
use waveproof_optimizer::rules::RuleSet;
use waveproof_optimizer::{Checker, Optimizer, Options, Outcome, Size, Step};
use waveproof_sim::asm::{self, Instruction, Module};
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_verify::ContractFlags;
use waveproof_verify::rules::{RewriteChecker, optimize};

use crate::common::{GeneralFlags, TargetFlags};
use crate::output::{self, Exit};
use crate::prove::read_rules;
use crate::search::SearchFlags;

const HEADING: Style = Style::new().bold();
const REMOVED: Style = AnsiColor::Red.on_default();
const ADDED: Style = AnsiColor::Green.on_default();

/// Applies peephole rules to a program, and checks each rewrite
///
/// The program is a whole llc or clang -S file, or a bare snippet. Its comments and directives are kept. A rewrite that
/// fails its check is reported, and not applied.
#[derive(clap::Args, Debug)]
#[command(after_help = "Example:\n  waveproof opt f.s -o out.s --mcpu gfx900 --live-out v0 --steps")]
pub struct Args {
    program: PathBuf,
    /// Write the result here [default: standard output]
    #[arg(short, long, value_name = "OUT.s")]
    output: Option<PathBuf>,
    /// Apply the rules of this file, in preference to those that are built in
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,
    /// Leave out the rules that are built in
    #[arg(long, requires = "rules")]
    no_default_rules: bool,
    /// Print each rewrite as a diff, with its verdict
    #[arg(long)]
    steps: bool,
    /// Say why this rule did not fire where its last instruction stands
    #[arg(long, value_name = "RULE")]
    why: Option<String>,
    /// Apply each rewrite on its rule's word
    #[arg(long)]
    no_check: bool,
    #[command(flatten)]
    contract: ContractFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    general: GeneralFlags,
}

pub fn main(args: Args) -> Result<Exit, Diagnostic> {
    args.general.start_threads()?;
    let mut rules = read_rules(&args.rules)?;
    if !args.no_default_rules {
        rules.extend(RuleSet::shipped());
    }
    let asked = args.why.as_deref().map(|name| rules.find(name)).transpose()?;
    let (source, bytes) = Source::read_with_bytes(&args.program)?;
    waveproof_verify::require_assembly(&source)?;
    let module = asm::parse(&source, &args.target.request())?;
    let request = args.contract.request([(args.program.parent().unwrap_or(Path::new("")), &module)])?;

    let checker = RewriteChecker::new(args.search.options(&args.general), args.search.require_proof);
    let options = Options { checker: (!args.no_check).then_some(&checker as &dyn Checker), why: args.why.as_deref() };
    let optimizer = Optimizer::new(&rules, module.target);
    let outcome = optimize(&optimizer, &module, args.general.function.as_deref(), &request, &options)?;

    let printer = Printer::new(&module);
    match &args.output {
        Some(path) => output::write_file(path, &outcome.apply_to(&bytes))?,
        None if args.general.json => {}
        None => output::print_bytes(&outcome.apply_to(&bytes))?,
    }
    if args.general.json {
        output::print_json(&printer.json(&outcome))?;
    } else {
        let mut lines = printer.report(&outcome, args.steps, args.why.as_deref());
        if let Some(rule) = asked.filter(|rule| outcome.steps().all(|step| step.rule != rule.name))
            && outcome.functions.iter().all(|function| function.misses.is_empty())
        {
            let reason = match rule.variants(module.target).is_empty() {
                true => format!("it does not exist on {} in wave{}", module.target, module.target.wave().lanes()),
                false => "no instruction is like the last of its pattern".to_owned(),
            };
            lines.push(format!("`{}` did not fire: {reason}", rule.name));
        }
        lines.push(summary(&outcome));
        output::complain(&lines.join("\n"));
    }
    Ok(Exit::Success)
}

struct Printer<'m> {
    module: &'m Module,
    line_ends: Vec<usize>,
}

impl Printer<'_> {
    fn new(module: &Module) -> Printer<'_> {
        Printer { module, line_ends: module.source.text().match_indices('\n').map(|(at, _)| at).collect() }
    }

    fn line(&self, instruction: usize) -> usize {
        self.line_ends.partition_point(|&end| end < self.module.instructions[instruction].span.start) + 1
    }

    fn place(&self, instruction: usize) -> String {
        format!("{}:{}", self.module.source.name(), self.line(instruction))
    }

    fn texts(&self, instructions: &[Instruction]) -> Vec<String> {
        instructions.iter().map(|instruction| instruction.display(self.module.target).to_string()).collect()
    }

    fn step(&self, step: &Step) -> Vec<String> {
        let refusal = step.check.objection().map_or(String::new(), |reason| format!(", so not applied: {reason}"));
        let heading = format!(
            "{}: {HEADING}{}{HEADING:#}: {}{refusal}",
            self.place(step.instruction),
            step.rule,
            step.check.verdict()
        );
        let removed = self.texts(&step.before).into_iter().map(|text| format!("  {REMOVED}- {text}{REMOVED:#}"));
        let added = self.texts(&step.after).into_iter().map(|text| format!("  {ADDED}+ {text}{ADDED:#}"));
        [heading].into_iter().chain(removed).chain(added).collect()
    }

    fn report(&self, outcome: &Outcome, all_steps: bool, asked: Option<&str>) -> Vec<String> {
        let mut lines = Vec::new();
        for function in &outcome.functions {
            let is_shown =
                |step: &&Step| all_steps || step.check.objection().is_some() || Some(step.rule.as_str()) == asked;
            lines.extend(function.steps.iter().filter(is_shown).flat_map(|step| self.step(step)));
            let rule = asked.unwrap_or_default();
            lines.extend(
                function
                    .misses
                    .iter()
                    .map(|it| format!("{}: `{rule}` did not fire: {}", self.place(it.instruction), it.reason)),
            );
            lines.extend(
                function.note.iter().map(|note| format!("{}: {note}", function.name.as_deref().unwrap_or("snippet"))),
            );
        }
        lines
    }

    fn json(&self, outcome: &Outcome) -> Value {
        let sizes =
            |sizes: [Size; 2]| sizes.map(|size| json!({ "instructions": size.instructions, "bytes": size.bytes }));
        let step = |step: &Step| {
            json!({
                "rule": step.rule,
                "line": self.line(step.instruction),
                "verdict": step.check.verdict(),
                "applied": step.check.objection().is_none(),
                "reason": step.check.objection(),
                "before": self.texts(&step.before),
                "after": self.texts(&step.after),
            })
        };
        let functions = outcome.functions.iter().map(|function| {
            let [before, after] = sizes(function.sizes);
            let misses = function
                .misses
                .iter()
                .map(|miss| json!({ "line": self.line(miss.instruction), "reason": miss.reason }));
            json!({
                "name": function.name,
                "before": before,
                "after": after,
                "steps": function.steps.iter().map(step).collect::<Vec<_>>(),
                "misses": misses.collect::<Vec<_>>(),
                "waits_added": function.waits_added,
                "note": function.note,
            })
        });
        let [before, after] = sizes(outcome.sizes());
        json!({ "before": before, "after": after, "functions": functions.collect::<Vec<_>>(), "assembly": outcome.text })
    }
}

fn summary(outcome: &Outcome) -> String {
    let mut verdicts: BTreeMap<&str, usize> = BTreeMap::new();
    for step in outcome.steps() {
        *verdicts
            .entry(if step.check.objection().is_some() { "refused" } else { step.check.verdict() })
            .or_default() += 1;
    }
    let mut parts: Vec<String> = verdicts.into_iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
    if parts.is_empty() {
        parts.push("none".into());
    }
    let waits: usize = outcome.functions.iter().map(|function| function.waits_added).sum();
    let waits = if waits == 0 { String::new() } else { format!("; waits added: {waits}") };
    let [before, after] = outcome.sizes();
    let Size { instructions, bytes } = before - after;
    format!(
        "rewrites: {}{waits}; saved {instructions} of {} instructions and {bytes} of {} bytes",
        parts.join(", "),
        before.instructions,
        before.bytes
    )
}
