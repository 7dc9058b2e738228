//! From a failing program to a case that can be filed.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use waveproof_verify::Options;

use super::cause::{self, Blame};
use super::compiler::{Compiler, Failure, Outcome};
use super::program::Program;
use super::reduce;
use crate::campaign::{Case, Kind, Work};
use crate::{Result, tool};

/// How many simpler programs go into one call of llc. Starting it takes as long as compiling a dozen.
const AT_ONCE: usize = 16;
/// Each program that hangs costs the whole time limit.
const MAX_HANGS: usize = 6;

pub struct Shrinker<'c> {
    pub compiler: &'c Compiler,
    pub version: &'c str,
    pub failure: Failure,
    pub options: Options,
}

impl Shrinker<'_> {
    /// `None` if the program does not fail when it is alone in its file.
    pub fn case(&self, program: &Program, work: &mut Work) -> Result<Option<Case>> {
        let (mut smallest, mut tried) = (program.clone(), FxHashSet::default());
        for _ in 0..if self.failure.kind == Kind::Hang { MAX_HANGS } else { usize::MAX } {
            let Some(simpler) = self.step(&smallest, &mut tried, work)? else { break };
            smallest = simpler;
        }
        self.write_up(&smallest, work)
    }

    fn fails_alike(&self, outcome: &Outcome) -> bool {
        outcome.failure(&self.options).is_ok_and(|failure| failure.as_ref() == Some(&self.failure))
    }

    /// `tried` has the programs that have had their turn, which most steps would propose again.
    fn step(&self, program: &Program, tried: &mut FxHashSet<Program>, work: &mut Work) -> Result<Option<Program>> {
        let mut all = reduce::simpler(program);
        all.retain(|candidate| !tried.contains(candidate));
        for candidates in all.chunks(if self.failure.kind == Kind::Hang { 1 } else { AT_ONCE }) {
            let fails = |index: usize, outcome| {
                tried.insert(candidates[index].clone());
                self.fails_alike(&outcome)
            };
            if let Some(index) = self.compiler.find(candidates, work, fails)? {
                return Ok(Some(candidates[index].clone()));
            }
        }
        Ok(None)
    }

    fn write_up(&self, program: &Program, work: &mut Work) -> Result<Option<Case>> {
        let (compiler, source) = (self.compiler, self.compiler.source(program));
        let call = compiler.call(&source, work)?;
        let outcome = call.outcome();
        if !self.fails_alike(outcome) {
            return Ok(None);
        }
        let flags = tool::quoted([&compiler.llc].into_iter().chain(&compiler.flags));
        let header = format!("; {}\n", flags.replace('\n', " "));
        let mut case = Case {
            kind: self.failure.kind,
            cause: self.failure.message.clone(),
            signature: self.failure.features(compiler, program, outcome),
            instructions: program.instructions(),
            symptom: String::new(),
            notes: vec![format!("Found in `{}`.", self.version)],
            command: format!("{flags} < source.ll > new.s"),
            files: BTreeMap::from([("source.ll".into(), header + &source)]),
            program: "source.ll".into(),
        };
        match outcome {
            Outcome::Compiled(code) => {
                let (blame, report) =
                    (self.add_code(&mut case, &source, &call.output, work)?, code.check(&self.options));
                case = case.with_counterexample(&report, ["by the IR", "by the code"]);
                if case.kind == Kind::Miscompilation {
                    case.cause = cause::of_miscompilation(compiler, program, outcome, blame.as_ref());
                }
            }
            Outcome::Invalid { line, complaint, .. } => {
                self.add_code(&mut case, &source, &call.output, work)?;
                case.symptom = format!("llc's own assembler refuses `{line}`: {complaint}");
            }
            Outcome::Crashed(errors) => {
                // The frames are bare addresses, which differ from run to run.
                let mut lines: Vec<&str> =
                    errors.lines().take_while(|line| !line.starts_with("Stack dump without")).take(40).collect();
                lines.extend(errors.lines().next_back().filter(|status| lines.last() != Some(status)));
                case.symptom = format!("llc fails: {:.200}", cause::telling_line(errors));
                case.files.insert("errors.txt".into(), lines.join("\n") + "\n");
            }
            _ => (case.cause, case.symptom) = (cause::essence(program).into(), "llc does not finish in time".into()),
        }
        Ok(Some(case))
    }

    /// Adds llc's output to a case, with the command that checks it and the pass that is to blame.
    fn add_code(&self, case: &mut Case, source: &str, output: &str, work: &mut Work) -> Result<Option<Blame>> {
        let blame = cause::blame(self.compiler, source, |outcome| self.fails_alike(outcome), work)?;
        case.notes.push(match &blame {
            Some(Blame { pass, limit }) => {
                format!("It is wrong from `-opt-bisect-limit={limit}` on, which adds the pass `{pass}`.")
            }
            None => "No optional pass is to blame, as far as `-opt-bisect-limit` can tell.".into(),
        });
        let (mcpu, lanes) = (self.compiler.request().mcpu.unwrap_or_default(), self.compiler.target.wave().lanes());
        case.command += &format!(" && waveproof check source.ll new.s --mcpu {mcpu} --wave {lanes}");
        case.files.insert("output.s".into(), output.into());
        Ok(blame)
    }
}
