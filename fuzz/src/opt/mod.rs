//! Looking for snippets that an optimizer rewrites wrongly.
//!
//! The optimizer's own check of each rewrite is off. What it prints is read back, and checked as a whole against what
//! it was given, so a fault in a rule, in an analysis or in the printer all show alike.

mod generate;
mod rewriter;
mod snippet;
mod vocabulary;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

pub use rewriter::External;
use rustc_hash::FxHashSet;
use waveproof_optimizer::Optimizer;
use waveproof_optimizer::rules::RuleSet;
use waveproof_sim::asm::Module;
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_sim::target::Target;
use waveproof_verify::{Options, Report, check_modules};

use self::rewriter::Rewritten;
use self::snippet::Snippet;
use self::vocabulary::Vocabulary;
use crate::campaign::{Case, Fuzzer, Kind, OPCODES, RULES, Suspect, Work};
use crate::rng::digest;
use crate::{Result, Rng, Targets, tool, verdict};

/// Each program that hangs costs the whole time limit.
const MAX_HANGS: usize = 6;

pub struct Settings {
    /// The user's. Most programs are made from their patterns.
    pub rules: Vec<Source>,
    pub with_shipped_rules: bool,
    /// What to test in place of our optimizer.
    pub external: Option<External>,
    pub targets: Targets,
    pub trials: u64,
}

pub struct OptFuzzer {
    settings: Settings,
    own: RuleSet,
    benches: Vec<(Target, OnceLock<Harness>)>,
}

/// What one target needs.
struct Harness {
    vocabulary: Vocabulary,
    optimizer: Optimizer,
}

/// What came of one snippet.
#[derive(Default)]
struct Trial {
    /// The rules that fired or, where those are not known, the opcodes that came and went.
    changes: BTreeSet<String>,
    output: String,
    report: Option<Report>,
    /// The kind, and for a crash the message.
    failure: Option<(Kind, String)>,
    left_out: Option<String>,
}

impl OptFuzzer {
    pub fn new(settings: Settings) -> Result<OptFuzzer> {
        let mut own = RuleSet::default();
        settings.rules.iter().try_for_each(|source| RuleSet::parse(source).map(|rules| own.extend(rules)))?;
        let mut targets = settings.targets.all()?;
        targets.retain(|&target| settings.rules.is_empty() || own.iter().any(|rule| !rule.variants(target).is_empty()));
        if targets.is_empty() {
            return Err(Diagnostic::new("none of the rules exists on these targets").help("name others with --mcpu"));
        }
        Ok(OptFuzzer { settings, own, benches: targets.into_iter().map(|target| (target, OnceLock::new())).collect() })
    }

    fn harness(&self, target: Target) -> Harness {
        let mut rules = self.own.clone();
        rules.extend(if self.settings.with_shipped_rules { RuleSet::shipped() } else { RuleSet::default() });
        Harness { vocabulary: Vocabulary::new(&self.own, target), optimizer: Optimizer::new(&rules, target) }
    }

    fn try_out(
        &self,
        harness: &Harness,
        snippet: &Snippet,
        before: Module,
        options: &Options,
        work: &mut Work,
    ) -> Result<Trial> {
        let request = snippet.request();
        let rewritten = match &self.settings.external {
            Some(external) => external.rewrite(&before, work)?,
            None => rewriter::by_optimizer(&harness.optimizer, &before, &request),
        };
        let failed = |kind, message: String, output| {
            Ok(Trial { changes: [message.clone()].into(), failure: Some((kind, message)), output, ..Trial::default() })
        };
        let (output, mut changes) = match rewritten {
            Rewritten::Failed(kind, message) => return failed(kind, verdict::generalized(&message), message),
            Rewritten::Text(output, _) if output == before.source.text() => return Ok(Trial::default()),
            Rewritten::Text(output, rules) => (output, rules),
        };
        // `check` wants a program that does nothing to say so.
        let output = if output.lines().all(|line| line.trim().is_empty() || line.starts_with(';')) {
            output + "\ns_nop 0\n"
        } else {
            output
        };
        let modules = match snippet.parse("after.s", &output) {
            Ok(after) => [before, after],
            Err(error) => {
                return failed(Kind::Crash, format!("its output is invalid: {}", verdict::key_of(&error)), output);
            }
        };
        if self.settings.external.is_some() {
            let [old, new] =
                modules.each_ref().map(|it| it.instructions.iter().map(|it| it.mnemonic).collect::<BTreeSet<_>>());
            changes = (&old ^ &new).into_iter().map(str::to_owned).collect();
        }
        let report = check_modules(&modules, None, &request, options).map(|mut reports| reports.swap_remove(0));
        let fault = report.as_ref().map_err(verdict::key_of).and_then(verdict::fault_in);
        let failure = fault.clone().ok().flatten().map(|kind| (kind, String::new()));
        Ok(Trial { changes, output, report: report.ok(), failure, left_out: fault.err() })
    }

    fn shrink(
        &self,
        harness: &Harness,
        snippet: &Snippet,
        failure: &(Kind, String),
        work: &mut Work,
    ) -> Result<Option<Case>> {
        let options = verdict::retesting(self.settings.trials);
        let mut attempt = |mut snippet: Snippet| -> Result<Option<(Snippet, Module, Trial)>> {
            let length = snippet.lines.len();
            let is_valid = |module: &Module| !module.instructions.is_empty();
            let Some(module) = snippet.restore_waits().ok().filter(is_valid).filter(|_| snippet.lines.len() == length)
            else {
                return Ok(None);
            };
            let trial = self.try_out(harness, &snippet, module.clone(), &options, work)?;
            Ok((trial.failure.as_ref() == Some(failure)).then_some((snippet, module, trial)))
        };
        let Some(mut smallest) = attempt(snippet.clone())? else { return Ok(None) };
        for _ in 0..if failure.0 == Kind::Hang { MAX_HANGS } else { usize::MAX } {
            let Some(smaller) = smallest.0.smaller().find_map(|it| attempt(it).transpose()).transpose()? else { break };
            smallest = smaller;
        }
        let (snippet, module, trial) = smallest;
        Ok(Some(self.write_up(&snippet, &module, trial, failure.0)))
    }

    fn write_up(&self, snippet: &Snippet, module: &Module, trial: Trial, kind: Kind) -> Case {
        let mut files = BTreeMap::from([("before.s".to_owned(), snippet.text())]);
        let mut words: Vec<String> =
            ["waveproof", "opt", "before.s", "-o", "new.s", "--no-check"].map(String::from).into();
        for (source, number) in self.settings.rules.iter().zip(1..) {
            files.insert(format!("{number}.rules"), source.text().to_owned());
            words.extend(["--rules".to_owned(), format!("{number}.rules")]);
        }
        words.extend((!self.settings.with_shipped_rules).then(|| "--no-default-rules".to_owned()));
        let command = self.settings.external.as_ref().map_or_else(|| tool::quoted(words), |it| it.command(module));
        files.insert(if trial.report.is_some() { "after.s" } else { "errors.txt" }.into(), trial.output);

        // The rules that ship are proved, so where one of the user's has a part it gets the blame.
        let is_own = |name: &&String| self.own.iter().any(|rule| rule.name == **name);
        let own: BTreeSet<String> = trial.changes.iter().filter(is_own).cloned().collect();
        let signature = if own.is_empty() { trial.changes } else { own };
        let names: Vec<&str> = signature.iter().map(String::as_str).collect();
        let cause = if names.is_empty() { "changed operands".into() } else { names.join(", ") };
        let case = Case {
            kind,
            symptom: cause.clone(),
            cause,
            signature,
            instructions: snippet.instructions(),
            notes: vec![format!("The contract is `{}`.", snippet.text().lines().next().unwrap_or(""))],
            command: command + " && waveproof check before.s new.s",
            files,
            program: "before.s".into(),
        };
        trial.report.iter().fold(case, |case, report| case.with_counterexample(report, ["before", "after"]))
    }
}

impl Fuzzer for OptFuzzer {
    fn settings(&self) -> BTreeMap<String, String> {
        let Settings { rules, with_shipped_rules, external, targets, trials } = &self.settings;
        let own = rules.iter().map(|source| format!("{:016x}", digest(&source.text().replace('\r', ""))));
        let rules: Vec<String> = own.chain(with_shipped_rules.then(|| "shipped".into())).collect();
        let command = external.as_ref().map(|it| tool::quoted([&it.program].into_iter().chain(&it.arguments)));
        let own = [
            ("fuzzer", "opt".to_owned()),
            ("rules", rules.join(" ")),
            ("command", command.unwrap_or("none".into())),
            ("targets", targets.to_string()),
            ("trials", trials.to_string()),
        ];
        own.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }

    fn explore(&self, rng: &mut Rng, programs: u32, work: &mut Work) -> Result<Vec<Suspect<'_>>> {
        let (target, harness) = rng.choose(&self.benches).expect("there is a target");
        let harness = harness.get_or_init(|| self.harness(*target));
        let (mut opcodes, mut rules, mut suspects) = (FxHashSet::default(), BTreeSet::new(), Vec::new());
        for _ in 0..programs {
            let mut snippet = generate::snippet(rng, &harness.vocabulary);
            let module = snippet.restore_waits()?;
            opcodes.extend(module.instructions.iter().map(|instruction| instruction.mnemonic));
            let trial = self.try_out(harness, &snippet, module, &verdict::testing(self.settings.trials), work)?;
            work.programs += 1;
            work.unchanged += u64::from(trial.output.is_empty());
            trial.left_out.into_iter().for_each(|reason| work.leave_out(reason));
            if self.settings.external.is_none() && trial.report.is_some() {
                rules.extend(trial.changes.iter().cloned());
            }
            if let Some(failure) = trial.failure {
                suspects.push(Suspect::new(trial.changes, move |work| self.shrink(harness, &snippet, &failure, work)));
            }
        }
        work.cover(OPCODES, opcodes);
        work.cover(RULES, rules);
        Ok(suspects)
    }
}
