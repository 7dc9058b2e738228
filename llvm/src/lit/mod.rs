//! Checking one of LLVM's code generation tests against its own IR.
//!
//! A [`Test`] has a [`Case`] for each function and each distinct body and target. Nothing in the file is ever run.

mod checks;
mod discover;
pub mod llc;
mod release;
mod run_line;
mod skipped;

use std::hash::BuildHasher;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

pub use discover::find_tests;
use rayon::prelude::*;
pub use run_line::{OtherCommand, Run};
use rustc_hash::FxBuildHasher;
use serde_json::Value;
pub use skipped::{Omission, Skipped, UnreadCheck, is_test, read_or_skip};
use waveproof_checker::contract::Request;
use waveproof_checker::proof::Settings;
use waveproof_checker::refine::{IrFunction, Refined, parse_compiled};
use waveproof_checker::report::{Cause, Note, Reason};
use waveproof_checker::{Assembly, Options, Report, Verdict, linkage};
use waveproof_ir as ir;
use waveproof_sim::asm::{self, TargetRequest};
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_sim::target::{Target, Wave};

use self::checks::Checks;

/// The [`Options::work`] that suits a folder of tests: a few milliseconds for each body.
pub const WORK: u64 = 150_000;
/// The same for its proof.
pub const PROOF: Settings = Settings::within(500_000);
const LLC_TIME_LIMIT: Duration = Duration::from_secs(600);

pub struct Test {
    pub ir: ir::Module,
    pub runs: Vec<Run>,
    /// Those of one function are together.
    pub cases: Vec<Case>,
    pub other_commands: Vec<OtherCommand>,
    pub unread_checks: Vec<UnreadCheck>,
}

pub struct Case {
    /// An index into the IR's functions.
    pub function: usize,
    /// The check prefix of its body, or with `--llc` the last one of its RUN line.
    pub prefix: String,
    /// Indices into [`Test::runs`], of all that give this body.
    pub runs: Vec<usize>,
    code: Code,
}

#[derive(Clone)]
enum Code {
    Checks(Source),
    /// The whole file's code, and the index of the function in it.
    Compiled(Arc<asm::Module>, usize),
    Missing {
        reason: Reason,
        /// Tells one set of CHECK lines from another, so that a change to them is not overlooked.
        fingerprint: u64,
    },
}

/// The verdict on a case.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub file: String,
    pub prefix: String,
    /// The processor, with its wave size if that is not the default.
    pub target: String,
    /// What the body was compared with, if not with the IR.
    pub compared_with: Option<String>,
    pub report: Report,
}

impl Test {
    /// Takes each function's code from its CHECK lines. `None` if no RUN line compiles for amdgcn.
    pub fn read(source: &Source) -> Result<Option<Test>, Diagnostic> {
        let Some(mut test) = Test::without_cases(source)? else { return Ok(None) };
        let others = test.other_commands.iter().flat_map(|command| &command.prefixes);
        let prefixes = test.runs.iter().flat_map(|run| &run.prefixes).chain(others);
        let checks = Checks::new(source, &prefixes.map(String::as_str).collect());
        let names = test.ir.functions.iter().map(|function| &*function.name).collect();
        let bodies: Vec<_> = test.runs.iter().map(|run| checks.bodies(&run.prefixes, &names)).collect();
        test.unread_checks = checks.unread(&bodies);
        test.add_cases(|run, number, name| {
            let (prefix, code) = bodies[number].of(name);
            Some((prefix.or(run.prefixes.last().map(String::as_str))?.to_owned(), code))
        });
        let earliest_release = test.earliest_release();
        for run in &mut test.runs {
            (run.origin.earliest_release, run.origin.lacks_tables) = (earliest_release, true);
        }
        Ok(Some(test))
    }

    /// Takes each function's code from an llc, which gets the harmless flags of each RUN line.
    pub fn compile(source: &Source, llc: &Path) -> Result<Option<Test>, Diagnostic> {
        let Some(mut test) = Test::without_cases(source)? else { return Ok(None) };
        test.other_commands.retain(|command| command.why != Omission::NoFileCheck);
        let modules: Vec<_> = test.runs.par_iter().map(|run| run.compile(source, llc)).collect::<Result<_, _>>()?;
        test.add_cases(|run, number, name| {
            let code = modules[number].clone().and_then(|module| {
                let index = module.functions.iter().position(|it| it.name.as_deref() == Some(name));
                Ok(Code::Compiled(module, index.ok_or_else(|| no_code("llc gave no code for it"))?))
            });
            let code = code.unwrap_or_else(|reason| Code::Missing { reason, fingerprint: 0 });
            Some((run.prefixes.last().cloned().unwrap_or_else(|| format!("RUN {}", number + 1)), code))
        });
        Ok(Some(test))
    }

    /// Only a test for amdgcn is parsed, since those of other parts of LLVM need not even be valid.
    fn without_cases(source: &Source) -> Result<Option<Test>, Diagnostic> {
        source.require_plain_text()?;
        if source.text().trim().is_empty() {
            return Err(Diagnostic::new(format!("{} is empty", source.name())));
        }
        let (runs, other_commands) = run_line::runs(source.text());
        (!runs.is_empty())
            .then(|| {
                Ok(Test { ir: ir::parse(source)?, runs, cases: Vec::new(), other_commands, unread_checks: Vec::new() })
            })
            .transpose()
    }

    /// `code_of` gets a run, its index and a function's name.
    fn add_cases(&mut self, code_of: impl Fn(&Run, usize, &str) -> Option<(String, Code)>) {
        for (function, definition) in self.ir.functions.iter().enumerate() {
            let first = self.cases.len();
            for (number, run) in self.runs.iter().enumerate() {
                let Some((prefix, code)) = code_of(run, number, &definition.name) else { continue };
                let is_same = |case: &&mut Case| self.runs[case.runs[0]].is_like(run) && case.code.is_same(&code);
                match self.cases[first..].iter_mut().find(is_same) {
                    Some(case) => case.runs.push(number),
                    None => self.cases.push(Case { function, prefix, runs: vec![number], code }),
                }
            }
        }
    }

    pub fn name_of(&self, case: &Case) -> &str {
        &self.ir.functions[case.function].name
    }

    /// Checks a case against the IR or, if that is beyond us, against another body for the same target.
    pub fn check(&self, case: &Case, options: &Options) -> Outcome {
        let first = self.cases.partition_point(|other| other.function < case.function);
        let mut siblings = self.cases[first..].iter().take_while(|other| other.function == case.function);
        let sibling = siblings.find(|other| {
            self.runs[other.runs[0]].target == self.runs[case.runs[0]].target
                && !matches!(other.code, Code::Missing { .. })
                && !other.code.is_same(&case.code)
        });
        self.check_or_compare(case, sibling.map(|other| (self, other, format!("the {} body", other.prefix))), options)
    }

    /// `fallback` is the case to compare with if the IR is beyond us, with its test and what to call it.
    pub fn check_or_compare(
        &self,
        case: &Case,
        fallback: Option<(&Test, &Case, String)>,
        options: &Options,
    ) -> Outcome {
        let run = &self.runs[case.runs[0]];
        let original = IrFunction::new(&self.ir, &self.ir.functions[case.function], &run.origin);
        let unknown = |reason: Reason| Report::unknown(reason).named(self.name_of(case));
        let mut compared_with = None;
        let report = self.with_code(case, |code| {
            let Refined { report, is_unsupported, .. } = original.check(code, &Request::default(), options)?;
            let report = match case.code {
                Code::Compiled(..) => linkage::add_to(report, &self.ir, code, options),
                _ => report,
            };
            let Some((test, other, name)) = fallback.filter(|_| is_unsupported) else { return Ok(report) };
            Ok(match test.with_code(other, |other| original.compare([other, code], options)) {
                Ok(compared) if compared.passes() => {
                    let reason =
                        Cause::ComparedInstead { pass: compared.reason, other: name.clone(), why: report.reason }
                            .into();
                    compared_with = Some(name);
                    Report { reason, ..compared }
                }
                Ok(compared) if compared.verdict == Verdict::Different => Report {
                    reason: Cause::BodiesDiffer { other: name.clone(), why: report.reason }.into(),
                    notes: vec![Note::BeforeIsBody(name, compared.reason)],
                    ..report
                },
                _ => report,
            })
        });
        let mut report = report.unwrap_or_else(unknown);
        if matches!(case.code, Code::Compiled(..)) && !run.other_flags.is_empty() {
            report.notes.push(Note::FlagsWithheld(run.other_flags.clone()));
        }
        let wave = if run.target.as_ref().is_ok_and(|it| it.wave() == Wave::W64 && it.with_wave(Wave::W32).is_ok()) {
            " wave64"
        } else {
            ""
        };
        Outcome {
            file: self.ir.source.name().to_owned(),
            prefix: case.prefix.clone(),
            target: format!("{}{wave}", run.mcpu),
            compared_with,
            report,
        }
    }

    /// Fails with the reason if there is no code that we can read.
    pub(crate) fn with_code<T>(
        &self,
        case: &Case,
        f: impl FnOnce(Assembly) -> Result<T, Diagnostic>,
    ) -> Result<T, Reason> {
        let (function, mut target) =
            (&self.ir.functions[case.function], self.runs[case.runs[0]].target.clone().map_err(no_code)?);
        if let Some(mcpu) = function.attribute("target-cpu") {
            target = Target::new(mcpu, None).map(|own| own.with_wave(target.wave()).unwrap_or(own)).map_err(no_code)?;
        }
        for wave in [Wave::W32, Wave::W64]
            .into_iter()
            .filter(|wave| function.has_feature(&format!("+wavefrontsize{}", wave.lanes())))
        {
            target = target.with_wave(wave).map_err(no_code)?;
        }
        let result = match &case.code {
            Code::Missing { reason, .. } => return Err(reason.clone()),
            Code::Compiled(module, _)
                if (module.target.name(), module.target.wave()) != (target.name(), target.wave()) =>
            {
                return Err(no_code("the function's attributes name another target"));
            }
            Code::Compiled(module, index) => f(Assembly { module, function: &module.functions[*index] }),
            Code::Checks(source) => parse_compiled(source, &TargetRequest::from(target)).and_then(|module| {
                f(Assembly { module: &module, function: module.choose_function(Some(&function.name))? })
            }),
        };
        result.map_err(|error| unreadable(&error))
    }
}

impl Run {
    /// Fails only if llc cannot be started. The inner error says why there is no code.
    fn compile(&self, source: &Source, llc: &Path) -> Result<Result<Arc<asm::Module>, Reason>, Diagnostic> {
        let target = match &self.target {
            Ok(target) => *target,
            Err(why) => return Ok(Err(no_code(why))),
        };
        let why = match llc::compile(llc, &self.flags, source.text(), LLC_TIME_LIMIT) {
            Ok(text) => {
                let code = Source::new(&format!("{} compiled for {}", source.name(), self.mcpu), &text);
                return Ok(parse_compiled(&code, &target.into()).map(Arc::new).map_err(|error| unreadable(&error)));
            }
            Err(llc::Failure::Unavailable(error)) => {
                return Err(Diagnostic::new(format!("cannot run {}: {error}", llc.display())));
            }
            Err(llc::Failure::Rejected(text)) => {
                format!("llc failed: {:.200}", text.trim().lines().next().unwrap_or(""))
            }
            Err(llc::Failure::TimedOut) => format!("llc was still running after {} seconds", LLC_TIME_LIMIT.as_secs()),
        };
        Ok(Err(no_code(why)))
    }
}

fn no_code(why: impl Into<String>) -> Reason {
    Cause::NoCode(why.into()).into()
}

fn unreadable(error: &Diagnostic) -> Reason {
    Reason { place: error.location().map(Into::into), cause: Cause::Unreadable(error.message().to_owned()).into() }
}

impl Code {
    fn is_same(&self, other: &Code) -> bool {
        let hidden = |code: &Code| match code {
            Code::Checks(_) => None,
            Code::Compiled(module, index) => {
                let function = &module.functions[*index];
                Some(FxBuildHasher.hash_one((function.mode, function.descriptor.as_ref().map(|it| &it.fields))))
            }
            Code::Missing { fingerprint, .. } => Some(*fingerprint),
        };
        let is_missing_otherwise = matches!((self, other), (Code::Missing { reason, .. }, Code::Missing { reason: theirs, .. }) if reason != theirs);
        hidden(self) == hidden(other) && self.lines().eq(other.lines()) && !is_missing_otherwise
    }

    /// Its lines without blanks around them.
    fn lines(&self) -> impl Iterator<Item = &str> {
        let text = match self {
            Code::Checks(source) => source.text(),
            Code::Missing { .. } => "",
            Code::Compiled(module, index) => match module.instructions_of(&module.functions[*index]) {
                [] => "",
                code => &module.source.text()[code[0].span.start..code[code.len() - 1].span.end],
            },
        };
        text.lines().map(str::trim).filter(|line| !line.is_empty())
    }
}

impl Case {
    pub fn has_same_code(&self, other: &Case) -> bool {
        self.code.is_same(&other.code)
    }
}

impl Outcome {
    pub fn to_json(&self) -> Value {
        let mut json = self.report.to_json();
        json["file"] = self.file.as_str().into();
        json["prefix"] = self.prefix.as_str().into();
        json["target"] = self.target.as_str().into();
        json["compared_with"] = self.compared_with.as_deref().unwrap_or("the IR").into();
        json
    }
}
