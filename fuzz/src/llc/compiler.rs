//! One way of calling llc, and what it makes of many programs at once.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use waveproof_llvm::lit::Run;
use waveproof_sim::asm::{self, Instruction, TargetRequest};
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_sim::target::{Target, Wave};
use waveproof_verify::contract::Request;
use waveproof_verify::refine::{IrFunction, Origin};
use waveproof_verify::report::Cause;
use waveproof_verify::{Assembly, Options, Report};

use super::cause;
use super::print::{self, TRIPLE};
use super::program::Program;
use crate::campaign::{Kind, Work};
use crate::tool::{self, End, Ran};
use crate::{Result, verdict};

/// More functions than this take several calls, so that none comes near the time limit.
const MAX_AT_ONCE: usize = 250;

#[derive(Clone, Debug)]
pub struct Compiler {
    pub llc: String,
    /// The target's and the user's.
    pub flags: Vec<String>,
    pub target: Target,
    pub uses_global_isel: bool,
    /// What the flags allow, written on each function so that the IR says it too.
    attributes: String,
    /// Whether it passes `inreg` arguments where the checker looks for them.
    takes_inreg: bool,
    limit: Duration,
}

pub enum Outcome {
    Compiled(Compiled),
    /// With what llc printed.
    Crashed(String),
    Hung,
    /// It does not take the IR, for this reason, as an older llc may not.
    Refused(String),
    /// It printed a line that we refuse for a reason, and of which its own assembler complains too.
    Invalid {
        line: String,
        complaint: String,
    },
    /// For a reason that is ours alone.
    Unreadable(String),
}

/// What came of one call of llc.
pub struct Call {
    /// One for each function, or one for all.
    outcomes: Result<Vec<Outcome>, Outcome>,
    /// The function that the latter is known to be about.
    culprit: Option<usize>,
    pub output: String,
    pub errors: String,
}

impl Call {
    /// For a source with one function.
    pub fn outcome(&self) -> &Outcome {
        self.outcomes.as_ref().map_or_else(|outcome| outcome, |outcomes| &outcomes[0])
    }
}

pub struct Compiled {
    modules: Rc<(waveproof_ir::Module, asm::Module)>,
    /// Of the function, in each module.
    indices: [usize; 2],
    /// Before gfx8, this decides how halves are passed.
    uses_global_isel: bool,
}

impl Compiler {
    pub fn new(llc: &str, target: Target, own: &[String], takes_inreg: bool, limit: Duration) -> Result<Compiler> {
        let mut flags = vec![format!("-mcpu={target}")];
        let has_choice = target.with_wave(Wave::W32).is_ok();
        flags.extend((has_choice && target.wave() == Wave::W64).then(|| "-mattr=+wavefrontsize64".to_owned()));
        flags.extend_from_slice(own);
        let run = Run::of_flags(&flags.join(" "), Some(TRIPLE));
        let is_ours = |run: &Run| run.origin.triple.as_deref() == Some(TRIPLE) && run.mcpu == target.name();
        let Some(Run { origin, target: Ok(target), .. }) = run.filter(is_ours) else {
            let problem = format!("with `{}`, llc would not print assembly for {TRIPLE} and {target}", own.join(" "));
            return Err(Diagnostic::new(problem).help("choose the target with --mcpu and --wave"));
        };
        let attributes = origin.attributes.iter().map(|(name, value)| format!(" \"{name}\"=\"{value}\"")).collect();
        let uses_global_isel = origin.global_isel == Some(true);
        Ok(Compiler { llc: llc.to_owned(), flags, target, uses_global_isel, attributes, takes_inreg, limit })
    }

    pub fn with_flag(&self, flag: String) -> Compiler {
        Compiler { flags: [&self.flags[..], &[flag]].concat(), ..self.clone() }
    }

    pub fn request(&self) -> TargetRequest {
        TargetRequest::from(self.target)
    }

    /// A file with one function.
    pub fn source(&self, program: &Program) -> String {
        self.module([("f".to_owned(), program)])
    }

    fn module<'p>(&self, functions: impl IntoIterator<Item = (String, &'p Program)>) -> String {
        let text = print::module(functions, &self.attributes);
        if self.takes_inreg { text } else { text.replace(" inreg", "") }
    }

    /// One outcome for each program, in their order.
    pub fn compile(&self, programs: &[Program], work: &mut Work) -> Result<Vec<Outcome>> {
        let mut outcomes = BTreeMap::new();
        self.find(programs, work, |index, outcome| {
            outcomes.insert(index, outcome);
            false
        })?;
        Ok(outcomes.into_values().collect())
    }

    /// Compiles programs until one's outcome is wanted, and returns its index. A program that brings llc down is set
    /// apart, and the others are compiled again.
    pub fn find(
        &self,
        programs: &[Program],
        work: &mut Work,
        mut is_wanted: impl FnMut(usize, Outcome) -> bool,
    ) -> Result<Option<usize>> {
        let starts = (0..programs.len()).step_by(MAX_AT_ONCE).rev();
        let mut batches: Vec<_> = starts.map(|start| start..programs.len().min(start + MAX_AT_ONCE)).collect();
        while let Some(batch) = batches.pop() {
            let functions = batch.clone().map(|index| (format!("fn{index}"), &programs[index]));
            let Call { outcomes, culprit, .. } = self.call(&self.module(functions), work)?;
            let culprit = if batch.len() == 1 { Some(batch.start) } else { culprit.filter(|it| batch.contains(it)) };
            let (settled, outcomes) = match (outcomes, culprit) {
                (Ok(outcomes), _) => (batch.clone(), outcomes),
                (Err(failure), Some(index)) => (index..index + 1, vec![failure]),
                (Err(_), None) => (batch.start.midpoint(batch.end)..batch.start.midpoint(batch.end), Vec::new()),
            };
            batches
                .extend([settled.end..batch.end, batch.start..settled.start].into_iter().filter(|it| !it.is_empty()));
            if let Some(index) = settled.zip(outcomes).find_map(|(index, it)| is_wanted(index, it).then_some(index)) {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    pub fn call(&self, source: &str, work: &mut Work) -> Result<Call> {
        let Ran { end, output, errors } = tool::run(&self.llc, &self.flags, source, self.limit, work)?;
        let (outcomes, culprit) = match end {
            End::TimedOut | End::Flooded => (Err(Outcome::Hung), None),
            End::Exited(status)
                if !status.success()
                    && let Some(reason) = cause::of_refusal(&errors) =>
            {
                (Err(Outcome::Refused(reason)), None)
            }
            End::Exited(status) if !status.success() => {
                (Err(Outcome::Crashed(format!("{errors}\n{status}\n"))), function_named_in(&errors))
            }
            End::Exited(_) => match asm::parse(&Source::new("output.s", &output), &self.request()) {
                Ok(code) => (self.pair_up(source, code), None),
                Err(error) => {
                    let (before, after) = output.split_at_checked(error.span().map_or(0, |it| it.start)).unzip();
                    let mut earlier = before.unwrap_or("").rsplit('\n');
                    let line = [earlier.next(), after.and_then(|it| it.lines().next())].map(|it| it.unwrap_or(""));
                    let culprit = earlier.find(|line| line.starts_with("fn")).and_then(function_named_in);
                    (Err(self.unreadable(line.concat().trim(), &error, work)?), culprit)
                }
            },
        };
        Ok(Call { outcomes, culprit, output, errors })
    }

    /// Whose fault it is that we cannot read a line. To write an object, llc has to assemble inline assembly itself.
    fn unreadable(&self, line: &str, error: &Diagnostic, work: &mut Work) -> Result<Outcome> {
        let reason = verdict::key_of(error);
        // Out of its place, a directive or a branch could be refused for other reasons.
        if line.starts_with('.') || line.contains(".L") {
            return Ok(Outcome::Unreadable(reason));
        }
        let escaped: String = line.bytes().map(|byte| format!("\\{byte:02x}")).collect();
        let source = format!("target triple = \"{TRIPLE}\"\nmodule asm \"{escaped}\"\n");
        let errors =
            tool::run(&self.llc, &self.with_flag("-filetype=obj".into()).flags, &source, self.limit, work)?.errors;
        Ok(match errors.lines().find_map(|it| it.strip_prefix("<inline asm>:")?.split_once("error: ")) {
            Some((_, complaint)) => Outcome::Invalid { line: line.into(), complaint: complaint.into() },
            None => Outcome::Unreadable(reason),
        })
    }

    fn pair_up(&self, source: &str, code: asm::Module) -> Result<Vec<Outcome>, Outcome> {
        let ir = waveproof_ir::parse(&Source::new("source.ll", source))
            .map_err(|error| Outcome::Unreadable(verdict::key_of(&error)))?;
        let modules = Rc::new((ir, code));
        let places: rustc_hash::FxHashMap<_, _> =
            modules.1.functions.iter().map(|it| it.name.as_deref()).zip(0..).collect();
        let outcome = |(index, function): (usize, &waveproof_ir::Function)| match places.get(&Some(&*function.name)) {
            Some(&place) => Outcome::Compiled(Compiled {
                modules: modules.clone(),
                indices: [index, place],
                uses_global_isel: self.uses_global_isel,
            }),
            None => Outcome::Unreadable("the function is not in llc's output".into()),
        };
        Ok(modules.0.functions.iter().enumerate().map(outcome).collect())
    }
}

/// The N of the first `fnN`.
fn function_named_in(message: &str) -> Option<usize> {
    message.split(|c: char| !c.is_ascii_alphanumeric()).find_map(|word| word.strip_prefix("fn")?.parse().ok())
}

impl Compiled {
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        let code = &self.modules.1;
        let instructions = code.instructions_of(&code.functions[self.indices[1]]).iter();
        instructions.flat_map(|it| [Some(it), it.dual.as_deref()]).flatten()
    }

    pub fn check(&self, options: &Options) -> Report {
        let (ir, module) = &*self.modules;
        let origin = Origin { global_isel: Some(self.uses_global_isel), ..Origin::default() };
        let code = Assembly { module, function: &module.functions[self.indices[1]] };
        let refined =
            IrFunction::new(ir, &ir.functions[self.indices[0]], &origin).check(code, &Request::default(), options);
        refined.map_or_else(
            |error| Report::unknown(Cause::Unmodelled(error.message().to_owned())),
            |refined| refined.report,
        )
    }
}

/// How a program fails, as far as that must stay the same while it is shrunk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub kind: Kind,
    /// Where a message says what is wrong: that, without what is particular to the program.
    pub message: String,
}

impl Failure {
    /// What tells it from other failures.
    pub fn features(&self, compiler: &Compiler, program: &Program, outcome: &Outcome) -> BTreeSet<String> {
        if self.message.is_empty() {
            cause::features(compiler, program, outcome)
        } else {
            [self.message.clone()].into()
        }
    }
}

impl Outcome {
    /// The error says why there is no verdict.
    pub fn failure(&self, options: &Options) -> Result<Option<Failure>, String> {
        let failure = |kind, message| Ok(Some(Failure { kind, message }));
        match self {
            Outcome::Compiled(code) => {
                let report = code.check(options);
                match verdict::fault_in(&report)? {
                    Some(Kind::MissingWait) => failure(Kind::MissingWait, cause::of_missing_wait(&report.reason)),
                    Some(kind) => failure(kind, String::new()),
                    None => Ok(None),
                }
            }
            Outcome::Crashed(errors) => failure(Kind::Crash, cause::of_crash(errors)),
            Outcome::Invalid { line, complaint } => failure(Kind::Crash, cause::of_invalid_code(line, complaint)),
            Outcome::Hung => failure(Kind::Hang, String::new()),
            Outcome::Refused(reason) => Err(format!("llc refuses the IR: {reason}")),
            Outcome::Unreadable(reason) => Err(reason.clone()),
        }
    }
}
