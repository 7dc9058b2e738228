//! One way of calling llc, and what it makes of many programs at once.

use std::rc::Rc;
use std::time::Duration;

use waveproof_sim::asm::{self, Instruction, TargetRequest};
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_sim::target::{Feature, Target, Wave};
use waveproof_verify::contract::Request;
use waveproof_verify::lit::Run;
use waveproof_verify::refine::{Origin, Original};
use waveproof_verify::{Assembly, Options, Report, Verdict};

use super::print::{self, TRIPLE};
use super::program::Program;
use crate::campaign::{Kind, Work};
use crate::tool::{self, Ran};
use crate::{Result, verdict};

#[derive(Clone, Debug)]
pub struct Compiler {
    pub llc: String,
    /// The target's and the user's.
    pub flags: Vec<String>,
    pub target: Target,
    pub uses_global_isel: bool,
    /// What the flags allow, written on each function so that the IR says it too.
    attributes: String,
    limit: Duration,
}

pub enum Outcome {
    Compiled(Compiled),
    /// With what llc printed.
    Crashed(String),
    Hung,
    Unreadable(String),
}

pub struct Compiled {
    modules: Rc<(waveproof_ir::Module, asm::Module)>,
    /// Of the function, in each module.
    indices: [usize; 2],
    /// Before gfx8, this decides how halves are passed.
    uses_global_isel: bool,
}

impl Compiler {
    pub fn new(llc: &str, target: Target, own: &[String], limit: Duration) -> Result<Compiler> {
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
        Ok(Compiler { llc: llc.to_owned(), flags, target, uses_global_isel, attributes, limit })
    }

    pub fn with_flag(&self, flag: String) -> Compiler {
        Compiler { flags: [&self.flags[..], &[flag]].concat(), ..self.clone() }
    }

    pub fn request(&self) -> TargetRequest {
        let settings = if self.target.has(Feature::SramEcc) { "" } else { ":sramecc-" };
        let is_default = Target::new(self.target.name(), Some(self.target.wave())) == Ok(self.target);
        let mcpu = format!("{}{}", self.target, if is_default { "" } else { settings });
        TargetRequest { mcpu: Some(mcpu), wave: Some(self.target.wave()) }
    }

    /// A file with one function.
    pub fn source(&self, program: &Program) -> String {
        print::module([("f".to_owned(), program)], &self.attributes)
    }

    pub fn run(&self, source: &str, work: &mut Work) -> Result<Ran> {
        tool::run(&self.llc, &self.flags, source, self.limit, work)
    }

    /// One outcome for each program. A program that brings llc down is set apart, and the others are compiled again.
    pub fn compile(&self, programs: &[Program], work: &mut Work) -> Result<Vec<Outcome>> {
        if programs.is_empty() {
            return Ok(Vec::new());
        }
        let source = print::module(programs.iter().enumerate().map(|(n, it)| (format!("fn{n}"), it)), &self.attributes);
        let ran = self.run(&source, work)?;
        let culprit = function_named_in(&ran.errors).filter(|&index| index < programs.len());
        let failure = match (self.read(&source, ran), programs) {
            (Ok(outcomes), _) => return Ok(outcomes),
            (Err(failure), [_]) => return Ok(vec![failure]),
            (Err(failure), _) => failure,
        };
        let (end, start, between) = match (culprit, failure) {
            (Some(index), crash @ Outcome::Crashed(_)) => (index, index + 1, Some(crash)),
            _ => (programs.len() / 2, programs.len() / 2, None),
        };
        let (first, rest) = (self.compile(&programs[..end], work)?, self.compile(&programs[start..], work)?);
        Ok(first.into_iter().chain(between).chain(rest).collect())
    }

    /// The outcome for each function of the source, or one for all.
    pub fn read(&self, source: &str, ran: Ran) -> Result<Vec<Outcome>, Outcome> {
        match ran.status {
            None => return Err(Outcome::Hung),
            Some(status) if !status.success() => return Err(Outcome::Crashed(format!("{}\n{status}\n", ran.errors))),
            Some(_) => {}
        }
        let unreadable = |error: Diagnostic| Outcome::Unreadable(verdict::generalized(error.message()));
        let ir = waveproof_ir::parse(&Source::new("source.ll", source)).map_err(unreadable)?;
        let code = asm::parse(&Source::new("output.s", &ran.output), &self.request()).map_err(unreadable)?;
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
        let instructions = code.instructions[code.functions[self.indices[1]].range.clone()].iter();
        instructions.flat_map(|it| [Some(it), it.dual.as_deref()]).flatten()
    }

    pub fn check(&self, options: &Options) -> Report {
        let (ir, module) = &*self.modules;
        let origin = Origin { global_isel: Some(self.uses_global_isel), ..Origin::default() };
        let code = Assembly { module, function: &module.functions[self.indices[1]] };
        let refined =
            Original::new(ir, &ir.functions[self.indices[0]], &origin).check(code, &Request::default(), options);
        refined.map_or_else(|error| Report::new(Verdict::Unknown, error.message()), |refined| refined.report)
    }
}

/// How a program fails, as far as that must stay the same while it is shrunk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub kind: Kind,
    /// For a crash: llc's message, without what is particular to the program.
    pub message: String,
}

impl Outcome {
    /// The error says why there is no verdict.
    pub fn failure(&self, options: &Options) -> Result<Option<Failure>, String> {
        let failure = |kind, message| Ok(Some(Failure { kind, message }));
        match self {
            Outcome::Compiled(code) => {
                let report = code.check(options);
                match verdict::fault_in(&report)? {
                    // Only the table of hazards says so, and no run can confirm it.
                    Some(Kind::MissingWait) => {
                        Err(format!("a wait may be missing: {}", verdict::generalized(&report.reason)))
                    }
                    Some(kind) => failure(kind, String::new()),
                    None => Ok(None),
                }
            }
            Outcome::Crashed(errors) => failure(Kind::Crash, super::cause::of_crash(errors)),
            Outcome::Hung => failure(Kind::Hang, String::new()),
            Outcome::Unreadable(reason) => Err(reason.clone()),
        }
    }
}
