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

    /// `tried` has the programs that are known not to fail, which most steps would propose again.
    fn step(&self, program: &Program, tried: &mut FxHashSet<Program>, work: &mut Work) -> Result<Option<Program>> {
        let at_once = match self.failure.kind {
            Kind::Hang => 1,
            Kind::Crash => AT_ONCE / 4,
            _ => AT_ONCE,
        };
        let mut all = reduce::simpler(program);
        all.retain(|candidate| !tried.contains(candidate));
        for candidates in all.chunks(at_once) {
            for (outcome, candidate) in self.compiler.compile(candidates, work)?.iter().zip(candidates) {
                if self.fails_alike(outcome) {
                    return Ok(Some(candidate.clone()));
                }
                tried.insert(candidate.clone());
            }
        }
        Ok(None)
    }

    fn write_up(&self, program: &Program, work: &mut Work) -> Result<Option<Case>> {
        let (compiler, source) = (self.compiler, self.compiler.source(program));
        let ran = compiler.run(&source, work)?;
        let output = ran.output.clone();
        let outcome = compiler.read(&source, ran).map_or_else(Some, |mut outcomes| outcomes.pop());
        let Some(outcome) = outcome.filter(|outcome| self.fails_alike(outcome)) else { return Ok(None) };

        let flags = tool::quoted([&compiler.llc].into_iter().chain(&compiler.flags));
        let header = format!("; {}\n", flags.replace('\n', " "));
        let mut case = Case {
            kind: self.failure.kind,
            cause: self.failure.message.clone(),
            signature: cause::features(compiler, program, &outcome),
            instructions: program.instructions(),
            symptom: String::new(),
            notes: vec![format!("Found in {}.", self.version)],
            command: format!("{flags} < source.ll > new.s"),
            files: BTreeMap::from([("source.ll".into(), header + &source)]),
            program: "source.ll".into(),
        };
        match &outcome {
            Outcome::Compiled(code) => {
                let blame = cause::blame(compiler, &source, &self.options, work)?;
                case.cause = cause::of_miscompilation(compiler, program, &outcome, blame.as_ref());
                case.notes.push(match blame {
                    Some(Blame { pass, limit }) => {
                        format!("It is wrong from `-opt-bisect-limit={limit}` on, which adds the pass `{pass}`.")
                    }
                    None => "No optional pass is to blame, as far as `-opt-bisect-limit` can tell.".into(),
                });
                let (mcpu, lanes) = (compiler.request().mcpu.unwrap_or_default(), compiler.target.wave().lanes());
                case.command += &format!(" && waveproof check source.ll new.s --mcpu {mcpu} --wave {lanes}");
                case.files.insert("output.s".into(), output);
                case = case.with_counterexample(&code.check(&self.options), ["by the IR", "by the code"]);
            }
            Outcome::Crashed(errors) => {
                // The frames are bare addresses, which differ from run to run.
                let lines: Vec<&str> =
                    errors.lines().take_while(|line| !line.starts_with("Stack dump without")).take(40).collect();
                case.symptom = format!("llc fails: {:.200}", lines.first().unwrap_or(&""));
                case.signature = [case.cause.clone()].into();
                case.files.insert("errors.txt".into(), lines.join("\n") + "\n");
            }
            _ => (case.cause, case.symptom) = (cause::essence(program).into(), "llc does not finish in time".into()),
        }
        Ok(Some(case))
    }
}
